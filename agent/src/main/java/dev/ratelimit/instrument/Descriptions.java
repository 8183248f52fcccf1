package dev.ratelimit.instrument;

import java.lang.invoke.MethodType;
import java.util.ArrayList;
import java.util.List;
import net.bytebuddy.description.method.MethodDescription;
import net.bytebuddy.description.type.TypeDescription;
import net.bytebuddy.description.type.TypeList;
import net.bytebuddy.jar.asm.Opcodes;
import net.bytebuddy.jar.asm.Type;
import org.jspecify.annotations.Nullable;

/**
 * Describes a method to Byte Buddy by its descriptor alone. {@link Around} treats every value as an
 * {@code Object}, so no other class of the client has to be found or read.
 */
final class Descriptions {
  private Descriptions() {}

  static TypeDescription ofClass(String internalName) {
    return of(Type.getObjectType(internalName));
  }

  static MethodDescription ofMethod(
      TypeDescription owner, int access, String name, String descriptor) {
    List<TypeDescription.Generic> parameters = new ArrayList<>();
    for (Type parameter : Type.getArgumentTypes(descriptor)) {
      parameters.add(of(parameter).asGenericType());
    }
    TypeDescription.Generic result = of(Type.getReturnType(descriptor)).asGenericType();
    return new MethodDescription.Latent(
        owner, new MethodDescription.Token(name, access, result, parameters));
  }

  private static TypeDescription of(Type type) {
    switch (type.getSort()) {
      case Type.ARRAY:
        return TypeDescription.ArrayProjection.of(of(type.getElementType()), type.getDimensions());
      case Type.OBJECT:
        return new Named(type.getClassName());
      default:
        return TypeDescription.ForLoadedType.of(
            MethodType.fromMethodDescriptorString("()" + type.getDescriptor(), null).returnType());
    }
  }

  private static final class Named extends TypeDescription.Latent {
    Named(String name) {
      super(name, Opcodes.ACC_PUBLIC, ForLoadedType.of(Object.class).asGenericType());
    }

    @Override
    public TypeList.Generic getTypeVariables() {
      return new TypeList.Generic.Empty();
    }

    @Override
    public @Nullable TypeDescription getDeclaringType() {
      return null;
    }
  }
}
