package app.ungoverned;

/** Loads a class. */
public final class Loads {
  private Loads() {}

  public static void main(String[] arguments) throws ClassNotFoundException {
    Class.forName(arguments[0], false, Loads.class.getClassLoader());
  }
}
