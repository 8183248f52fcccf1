package app.hosts;

/** Under a security manager, calls a URL that its policy allows and one that it forbids. */
public final class Confined {
  private Confined() {}

  @SuppressWarnings("removal")
  public static void main(String[] arguments) throws Exception {
    if (System.getSecurityManager() == null) {
      System.setSecurityManager(new SecurityManager());
    }
    boolean async = arguments[0].equals("async");
    System.out.println(async ? AsyncFetch.statuses(arguments[1]) : Fetch.statuses(arguments[1]));
    try {
      System.out.println(async ? AsyncFetch.statuses(arguments[2]) : Fetch.statuses(arguments[2]));
    } catch (RuntimeException e) {
      boolean refused = e instanceof SecurityException || e.getCause() instanceof SecurityException;
      System.out.println(refused ? "refused" : e);
    }
  }
}
