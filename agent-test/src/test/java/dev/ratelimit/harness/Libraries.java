package dev.ratelimit.harness;

import eu.maveniverse.maven.mima.context.Context;
import eu.maveniverse.maven.mima.context.ContextOverrides;
import eu.maveniverse.maven.mima.context.Runtimes;
import java.nio.file.Path;
import java.util.List;
import org.eclipse.aether.RepositoryException;
import org.eclipse.aether.artifact.DefaultArtifact;
import org.eclipse.aether.collection.CollectRequest;
import org.eclipse.aether.graph.Dependency;
import org.eclipse.aether.resolution.ArtifactRequest;
import org.eclipse.aether.resolution.ArtifactResult;
import org.eclipse.aether.resolution.DependencyRequest;

/**
 * Fetches libraries with Maven's resolver, the user's settings and the local repository.
 * Coordinates are {@code group:artifact[:extension[:classifier]]:version}.
 */
public final class Libraries {
  private static final Context MAVEN =
      Runtimes.INSTANCE
          .getRuntime()
          .create(ContextOverrides.create().withUserSettings(true).build());

  private Libraries() {}

  /** The class path of a project that has these dependencies. */
  public static synchronized List<Path> classPath(String... coordinates) {
    CollectRequest project = new CollectRequest().setRepositories(MAVEN.remoteRepositories());
    for (String library : coordinates) {
      project.addDependency(new Dependency(new DefaultArtifact(library), "runtime"));
    }
    try {
      return MAVEN
          .repositorySystem()
          .resolveDependencies(
              MAVEN.repositorySystemSession(), new DependencyRequest(project, null))
          .getArtifactResults()
          .stream()
          .map(Libraries::path)
          .toList();
    } catch (RepositoryException e) {
      throw new IllegalStateException("Cannot resolve " + List.of(coordinates), e);
    }
  }

  /** One file, without its dependencies. */
  public static synchronized Path file(String coordinates) {
    ArtifactRequest request =
        new ArtifactRequest(new DefaultArtifact(coordinates), MAVEN.remoteRepositories(), null);
    try {
      return path(
          MAVEN.repositorySystem().resolveArtifact(MAVEN.repositorySystemSession(), request));
    } catch (RepositoryException e) {
      throw new IllegalStateException("Cannot resolve " + coordinates, e);
    }
  }

  private static Path path(ArtifactResult result) {
    return result.getArtifact().getFile().toPath();
  }
}
