package app.sdk;

import java.io.IOException;
import org.kohsuke.github.GitHub;
import org.kohsuke.github.GitHubBuilder;

/** Looks up four users with github-api at the given address, and prints their logins. */
public final class GitHubUsers {
  private GitHubUsers() {}

  public static void main(String[] arguments) throws IOException {
    GitHub github = new GitHubBuilder().withEndpoint(arguments[0]).build();
    for (int i = 0; i < 4; i++) {
      System.out.println(github.getUser("user" + i).getLogin());
    }
  }
}
