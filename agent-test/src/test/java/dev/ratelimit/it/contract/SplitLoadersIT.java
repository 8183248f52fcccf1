package dev.ratelimit.it.contract;

import static java.util.stream.Collectors.joining;

import dev.ratelimit.harness.Jvm;
import java.io.File;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/** In OSGi and some servers, HttpCore has a class loader that does not see the client. */
class SplitLoadersIT {
  @TempDir Path scratch;

  @TestFactory
  List<DynamicTest> apache4() throws Exception {
    return split("Apache4Builder");
  }

  @TestFactory
  List<DynamicTest> apache5() throws Exception {
    return split("Apache5$Intercepted");
  }

  private List<DynamicTest> split(String driver) throws Exception {
    Run run = Matrix.newestWith(driver);
    List<Path> libraries = Application.libraries(run);
    String core =
        libraries.stream()
            .filter(jar -> jar.getFileName().toString().startsWith("httpcore"))
            .map(Path::toString)
            .collect(joining(File.pathSeparator));
    Jvm jvm =
        Application.jvm(run, scratch)
            .flags("-Xbootclasspath/a:" + core)
            .classPath(libraries)
            .classPath(List.of(Application.programs()));
    List<Client> clients =
        run.clients().stream().filter(client -> client.driver().equals(driver)).toList();
    return Suite.run("split " + run, new Application(jvm), clients);
  }
}
