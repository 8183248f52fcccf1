package dev.ratelimit.instrument;

import java.io.IOException;
import java.io.InputStream;
import net.bytebuddy.jar.asm.ClassReader;
import net.bytebuddy.jar.asm.ClassWriter;
import net.bytebuddy.jar.asm.Opcodes;
import net.bytebuddy.jar.asm.commons.ClassRemapper;
import net.bytebuddy.jar.asm.commons.Remapper;
import net.bytebuddy.utility.StreamDrainer;

/** Reads the agent's own class files, to define them somewhere else. */
final class ClassFiles {
  private ClassFiles() {}

  /** The class file, in which each class name that starts with {@code from} has {@code to}. */
  static byte[] read(String className, String from, String to) throws ClassNotFoundException {
    String resource = className.replace('.', '/') + ".class";
    try (InputStream in = ClassFiles.class.getClassLoader().getResourceAsStream(resource)) {
      if (in == null) {
        throw new ClassNotFoundException(className);
      }
      byte[] bytes = StreamDrainer.DEFAULT.drain(in);
      return from.equals(to) ? bytes : rename(bytes, from, to);
    } catch (IOException e) {
      throw new ClassNotFoundException(className, e);
    }
  }

  private static byte[] rename(byte[] bytes, String from, String to) {
    Remapper names =
        new Remapper(Opcodes.ASM9) {
          @Override
          public String map(String name) {
            return name.startsWith(from) ? to + name.substring(from.length()) : name;
          }
        };
    ClassWriter writer = new ClassWriter(0);
    new ClassReader(bytes).accept(new ClassRemapper(writer, names), 0);
    return writer.toByteArray();
  }
}
