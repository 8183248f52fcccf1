import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import net.bytebuddy.jar.asm.ClassReader;
import net.bytebuddy.jar.asm.ClassVisitor;
import net.bytebuddy.jar.asm.ClassWriter;
import net.bytebuddy.jar.asm.MethodVisitor;
import net.bytebuddy.jar.asm.Opcodes;

/**
 * Drops the BigDecimal constants from the packed copy of Jackson's ParserMinimalBase.
 *
 * <p>On Java 25 the first BigDecimal starts the common ForkJoinPool, before the application's main
 * method can size it. Jackson needs the constants only to narrow a decimal number to an int or a
 * long, and the agent reads every number as text.
 */
final class TrimJackson {
  private TrimJackson() {}

  public static void main(String[] arguments) throws IOException {
    Path file = Path.of(arguments[0]);
    ClassWriter writer = new ClassWriter(0);
    ClassVisitor trimmer =
        new ClassVisitor(Opcodes.ASM9, writer) {
          @Override
          public MethodVisitor visitMethod(
              int access, String name, String descriptor, String signature, String[] exceptions) {
            MethodVisitor next = super.visitMethod(access, name, descriptor, signature, exceptions);
            return name.equals("<clinit>") ? new WithoutDecimals(next) : next;
          }
        };
    new ClassReader(Files.readAllBytes(file)).accept(trimmer, 0);
    Files.write(file, writer.toByteArray());
  }

  /** Skips from each {@code new BigDecimal} to the instruction that stores it. */
  private static final class WithoutDecimals extends MethodVisitor {
    private final MethodVisitor next;

    WithoutDecimals(MethodVisitor next) {
      super(Opcodes.ASM9, next);
      this.next = next;
    }

    @Override
    public void visitTypeInsn(int opcode, String type) {
      if (opcode == Opcodes.NEW && type.equals("java/math/BigDecimal")) {
        mv = null;
      }
      super.visitTypeInsn(opcode, type);
    }

    @Override
    public void visitFieldInsn(int opcode, String owner, String name, String descriptor) {
      super.visitFieldInsn(opcode, owner, name, descriptor);
      if (opcode == Opcodes.PUTSTATIC) {
        mv = next;
      }
    }
  }
}
