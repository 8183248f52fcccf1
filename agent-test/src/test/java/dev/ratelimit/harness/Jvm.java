package dev.ratelimit.harness;

import static java.util.stream.Collectors.joining;

import java.io.File;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** Describes a JVM to fork. It has no agent, flag or class path but those given here. */
public final class Jvm {
  private final Jdk jdk;
  private final List<String> flags = new ArrayList<>();
  private final List<Path> classPath = new ArrayList<>();
  private final ProcessBuilder process = new ProcessBuilder();

  private Jvm(Jdk jdk) {
    this.jdk = jdk;
    // Each of these would add flags, and a line on standard error.
    List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS", "CLASSPATH")
        .forEach(process.environment()::remove);
  }

  public static Jvm on(Jdk jdk) {
    return new Jvm(jdk);
  }

  /** The packaged agent. */
  public static Path agentJar() {
    String jar = System.getProperty("agent.jar");
    return Path.of(Objects.requireNonNull(jar, "-Dagent.jar is not set")).normalize();
  }

  /** The directory or jar that a class came from. */
  public static Path locationOf(Class<?> type) {
    try {
      return Path.of(type.getProtectionDomain().getCodeSource().getLocation().toURI());
    } catch (URISyntaxException e) {
      throw new IllegalArgumentException(e);
    }
  }

  /** Adds the agent with no argument. */
  public Jvm agent() {
    return flags("-javaagent:" + agentJar());
  }

  /** Adds the agent with an argument such as {@code preset:roblox}. */
  public Jvm agent(String argument) {
    return flags("-javaagent:" + agentJar() + "=" + argument);
  }

  public Jvm agent(Path rules) {
    return agent(rules.toString());
  }

  /** Adds flags. They and the agent keep the order in which they are given. */
  public Jvm flags(String... more) {
    flags.addAll(List.of(more));
    return this;
  }

  /** Trades peak speed for less processor time, which suits a test that measures nothing. */
  public Jvm frugal() {
    return flags("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC");
  }

  public Jvm classPath(List<Path> entries) {
    classPath.addAll(entries);
    return this;
  }

  /** Adds libraries, by their Maven coordinates, and all that they depend on. */
  public Jvm libraries(String... coordinates) {
    return classPath(Libraries.classPath(coordinates));
  }

  public Jvm environment(String name, String value) {
    process.environment().put(name, value);
    return this;
  }

  public Jvm directory(Path workingDirectory) {
    process.directory(workingDirectory.toFile());
    return this;
  }

  /** Starts a program, with the directory that holds it at the end of the class path. */
  public Fork start(Class<?> program, String... arguments) {
    List<Path> entries = new ArrayList<>(classPath);
    entries.add(locationOf(program));
    return start(entries, program.getName(), arguments);
  }

  /** Starts a main class from the class path. */
  public Fork start(String mainClass, String... arguments) {
    return start(classPath, mainClass, arguments);
  }

  public Fork startJar(Path jar, String... arguments) {
    return launch(List.of("-jar", jar.toString()), arguments);
  }

  /** Runs a program to its end, with nothing on its standard input. */
  public Exit run(Class<?> program, String... arguments) {
    return start(program, arguments).finish();
  }

  public Exit runJar(Path jar, String... arguments) {
    return startJar(jar, arguments).finish();
  }

  private Fork start(List<Path> entries, String mainClass, String[] arguments) {
    String joined = entries.stream().map(Path::toString).collect(joining(File.pathSeparator));
    return launch(List.of("-cp", joined, mainClass), arguments);
  }

  private synchronized Fork launch(List<String> target, String[] arguments) {
    List<String> command = new ArrayList<>(List.of(jdk.tool("java").toString()));
    command.addAll(flags);
    command.addAll(target);
    command.addAll(List.of(arguments));
    return Fork.start(process.command(command));
  }
}
