package app.jdk;

import java.io.BufferedReader;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.lang.reflect.InvocationTargetException;
import java.nio.charset.StandardCharsets;

/** For each line "method url" of input, calls that method and prints its result or exception. */
public final class Cases {
  private Cases() {}

  static void serve(Object cases) throws Exception {
    BufferedReader in =
        new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line = in.readLine(); line != null; line = in.readLine()) {
      String[] words = line.split(" ");
      try {
        System.out.println(
            cases.getClass().getMethod(words[0], String.class).invoke(cases, words[1]));
      } catch (InvocationTargetException e) {
        System.out.println(e.getCause());
      }
    }
  }

  /** All of a stream, which is then closed. */
  public static String text(InputStream stream) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (InputStream in = stream) {
      for (int b = in.read(); b >= 0; b = in.read()) {
        bytes.write(b);
      }
    }
    return bytes.toString("UTF-8");
  }
}
