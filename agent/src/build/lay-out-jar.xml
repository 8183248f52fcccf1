<?xml version="1.0" encoding="UTF-8"?>
<!--
  Lays out the jar in target/jar. Only the premain package is stored as classes. The rest goes
  under a prefix with another file ending, where no class loader or class path scanner but the
  agent's own (AgentClassLoader) finds it.
-->
<project default="lay-out">
  <property name="jar" location="target/jar"/>

  <mapper id="hidden">
    <firstmatchmapper>
      <globmapper from="*.class" to="*.classdata"/>
      <identitymapper/>
    </firstmatchmapper>
  </mapper>

  <patternset id="library-content" excludes="META-INF/**,module-info.class"/>

  <target name="lay-out">
    <delete dir="${jar}/dev/ratelimit/private/dev"/>
    <copy todir="${jar}" overwrite="true">
      <fileset dir="target/classes" includes="dev/ratelimit/premain/**"/>
    </copy>
    <copy todir="${jar}/dev/ratelimit/private">
      <fileset dir="target/classes" excludes="dev/ratelimit/premain/**"/>
      <mapper refid="hidden"/>
    </copy>
    <unzip dest="${jar}/dev/ratelimit/private" overwrite="false">
      <fileset dir="target/libraries"/>
      <patternset refid="library-content"/>
      <mapper refid="hidden"/>
    </unzip>
    <unzip dest="${jar}/dev/ratelimit/private11" overwrite="false">
      <fileset dir="target/libraries-java11"/>
      <patternset refid="library-content"/>
      <mapper refid="hidden"/>
    </unzip>
  </target>
</project>
