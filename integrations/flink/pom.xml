<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.github.v5adapters</groupId>
    <artifactId>v5-parent</artifactId>
    <version>${revision}</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>v5-flink</artifactId>
  <name>V5 Adapters: Flink connector</name>
  <description>A source, a sink and SQL tables for Pulsar's scalable topics in Apache Flink 2.</description>

  <properties>
    <unpublished>false</unpublished>
    <shaded>io.github.v5adapters.flink.shaded</shaded>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.github.v5adapters</groupId>
      <artifactId>v5-adapters</artifactId>
    </dependency>

    <!-- A Flink cluster has these. -->
    <dependency>
      <groupId>org.apache.flink</groupId>
      <artifactId>flink-connector-base</artifactId>
      <version>${flink.version}</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.flink</groupId>
      <artifactId>flink-streaming-java</artifactId>
      <version>${flink.version}</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.flink</groupId>
      <artifactId>flink-table-api-java-bridge</artifactId>
      <version>${flink.version}</version>
      <scope>provided</scope>
    </dependency>
    <!-- For the compiler only, which warns of the annotations on Pulsar's configuration classes without it. -->
    <dependency>
      <groupId>io.swagger.core.v3</groupId>
      <artifactId>swagger-annotations-jakarta</artifactId>
      <version>2.2.55</version>
      <scope>provided</scope>
    </dependency>

    <!-- Its tests on a cluster and a broker are in testing/flink. -->
    <dependency>
      <groupId>net.jqwik</groupId>
      <artifactId>jqwik</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <pluginManagement>
      <plugins>
        <plugin>
          <artifactId>maven-javadoc-plugin</artifactId>
          <configuration>
            <legacyMode>true</legacyMode>
            <excludePackageNames>io.github.v5adapters.flink.internal</excludePackageNames>
          </configuration>
        </plugin>
      </plugins>
    </pluginManagement>

    <plugins>
      <plugin>
        <artifactId>maven-enforcer-plugin</artifactId>
        <executions>
          <execution>
            <id>published-dependencies</id>
            <configuration>
              <rules>
                <bannedDependencies>
                  <includes combine.children="append">
                    <include>io.github.v5adapters:v5-adapters</include>
                    <include>org.apache.flink:*:*:*:provided</include>
                  </includes>
                </bannedDependencies>
                <bannedDependencies/>
              </rules>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <archive>
            <manifestEntries>
              <Automatic-Module-Name>io.github.v5adapters.flink</Automatic-Module-Name>
            </manifestEntries>
          </archive>
        </configuration>
      </plugin>
      <!-- The jar for SQL: the connector under its own names, and all that it needs under others. -->
      <plugin>
        <artifactId>maven-shade-plugin</artifactId>
        <executions>
          <execution>
            <goals>
              <goal>shade</goal>
            </goals>
            <configuration>
              <shadedArtifactAttached>true</shadedArtifactAttached>
              <shadedClassifierName>sql</shadedClassifierName>
              <artifactSet>
                <excludes>
                  <!-- Flink has SLF4J 1.7, and a later one ahead of it would turn the cluster's logs off. -->
                  <exclude>org.slf4j</exclude>
                  <exclude>com.google.errorprone</exclude>
                  <exclude>com.google.j2objc</exclude>
                  <exclude>org.checkerframework</exclude>
                  <exclude>org.jetbrains</exclude>
                  <exclude>org.jspecify</exclude>
                </excludes>
              </artifactSet>
              <filters>
                <filter>
                  <artifact>*:*</artifact>
                  <excludes>
                    <!-- Native code binds to the original names. Pulsar has Java code for each of these. -->
                    <exclude>META-INF/native/**</exclude>
                    <exclude>lib/**</exclude>
                    <exclude>META-INF/*.RSA</exclude>
                    <exclude>META-INF/*.SF</exclude>
                    <exclude>META-INF/DEPENDENCIES</exclude>
                    <exclude>META-INF/MANIFEST.MF</exclude>
                    <exclude>META-INF/io.netty.versions.properties</exclude>
                    <exclude>META-INF/license/**</exclude>
                    <exclude>META-INF/maven/**</exclude>
                    <exclude>META-INF/nar/**</exclude>
                    <exclude>META-INF/native-image/**</exclude>
                    <exclude>META-INF/proguard/**</exclude>
                    <exclude>META-INF/services/java.security.Provider</exclude>
                    <exclude>META-INF/services/reactor.*</exclude>
                    <exclude>META-INF/versions/**</exclude>
                    <exclude>findbugsExclude.xml</exclude>
                    <exclude>module-info.class</exclude>
                  </excludes>
                </filter>
              </filters>
              <relocations>
                <relocation><pattern>com.fasterxml</pattern><shadedPattern>${shaded}.com.fasterxml</shadedPattern></relocation>
                <relocation><pattern>com.github.benmanes</pattern><shadedPattern>${shaded}.com.github.benmanes</shadedPattern></relocation>
                <relocation><pattern>com.google</pattern><shadedPattern>${shaded}.com.google</shadedPattern></relocation>
                <relocation><pattern>com.scurrilous</pattern><shadedPattern>${shaded}.com.scurrilous</shadedPattern></relocation>
                <relocation><pattern>com.spotify</pattern><shadedPattern>${shaded}.com.spotify</shadedPattern></relocation>
                <relocation><pattern>com.typesafe</pattern><shadedPattern>${shaded}.com.typesafe</shadedPattern></relocation>
                <relocation><pattern>io.airlift</pattern><shadedPattern>${shaded}.io.airlift</shadedPattern></relocation>
                <relocation><pattern>io.github.merlimat</pattern><shadedPattern>${shaded}.io.github.merlimat</shadedPattern></relocation>
                <relocation><pattern>io.netty</pattern><shadedPattern>${shaded}.io.netty</shadedPattern></relocation>
                <relocation><pattern>io.opentelemetry</pattern><shadedPattern>${shaded}.io.opentelemetry</shadedPattern></relocation>
                <relocation><pattern>io.prometheus</pattern><shadedPattern>${shaded}.io.prometheus</shadedPattern></relocation>
                <relocation><pattern>it.unimi</pattern><shadedPattern>${shaded}.it.unimi</shadedPattern></relocation>
                <relocation><pattern>jakarta.ws</pattern><shadedPattern>${shaded}.jakarta.ws</shadedPattern></relocation>
                <relocation><pattern>javax.validation</pattern><shadedPattern>${shaded}.javax.validation</shadedPattern></relocation>
                <relocation><pattern>org.apache.avro</pattern><shadedPattern>${shaded}.org.apache.avro</shadedPattern></relocation>
                <relocation><pattern>org.apache.bookkeeper</pattern><shadedPattern>${shaded}.org.apache.bookkeeper</shadedPattern></relocation>
                <relocation><pattern>org.apache.commons</pattern><shadedPattern>${shaded}.org.apache.commons</shadedPattern></relocation>
                <relocation><pattern>org.apache.datasketches</pattern><shadedPattern>${shaded}.org.apache.datasketches</shadedPattern></relocation>
                <relocation><pattern>org.apache.pulsar</pattern><shadedPattern>${shaded}.org.apache.pulsar</shadedPattern></relocation>
                <relocation><pattern>org.bouncycastle</pattern><shadedPattern>${shaded}.org.bouncycastle</shadedPattern></relocation>
                <relocation><pattern>org.reactivestreams</pattern><shadedPattern>${shaded}.org.reactivestreams</shadedPattern></relocation>
                <relocation><pattern>org.roaringbitmap</pattern><shadedPattern>${shaded}.org.roaringbitmap</shadedPattern></relocation>
                <relocation><pattern>org.yaml</pattern><shadedPattern>${shaded}.org.yaml</shadedPattern></relocation>
                <relocation>
                  <pattern>io.github.v5adapters</pattern>
                  <shadedPattern>${shaded}.io.github.v5adapters</shadedPattern>
                  <excludes>
                    <exclude>io.github.v5adapters.flink.**</exclude>
                  </excludes>
                </relocation>
                <relocation>
                  <pattern>org.asynchttpclient</pattern>
                  <shadedPattern>${shaded}.org.asynchttpclient</shadedPattern>
                  <excludes>
                    <!-- The keys of its default settings, which a file of its own lists. -->
                    <exclude>%regex[org/asynchttpclient/([a-z][A-Za-z0-9]*)?]</exclude>
                  </excludes>
                </relocation>
              </relocations>
              <transformers>
                <transformer implementation="org.apache.maven.plugins.shade.resource.ServicesResourceTransformer"/>
                <transformer implementation="org.apache.maven.plugins.shade.resource.ManifestResourceTransformer"/>
                <transformer implementation="org.apache.maven.plugins.shade.resource.AppendingTransformer">
                  <resource>META-INF/LICENSE</resource>
                </transformer>
                <transformer implementation="org.apache.maven.plugins.shade.resource.AppendingTransformer">
                  <resource>META-INF/LICENSE.md</resource>
                </transformer>
                <transformer implementation="org.apache.maven.plugins.shade.resource.AppendingTransformer">
                  <resource>META-INF/LICENSE.txt</resource>
                </transformer>
                <transformer implementation="org.apache.maven.plugins.shade.resource.AppendingTransformer">
                  <resource>META-INF/NOTICE</resource>
                </transformer>
                <transformer implementation="org.apache.maven.plugins.shade.resource.AppendingTransformer">
                  <resource>META-INF/NOTICE.txt</resource>
                </transformer>
              </transformers>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <id>flink-lib</id>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-enforcer-plugin</artifactId>
            <executions>
              <execution>
                <id>flink-home</id>
                <goals>
                  <goal>enforce</goal>
                </goals>
                <configuration>
                  <rules>
                    <requireFilesExist>
                      <message>Set -Dflink.home to the absolute path of a Flink installation.</message>
                      <files>
                        <file>${flink.home}/lib</file>
                      </files>
                    </requireFilesExist>
                  </rules>
                </configuration>
              </execution>
            </executions>
          </plugin>
          <plugin>
            <artifactId>maven-dependency-plugin</artifactId>
            <executions>
              <execution>
                <phase>package</phase>
                <goals>
                  <goal>copy</goal>
                </goals>
                <configuration>
                  <outputDirectory>${flink.home}/lib/v5-flink</outputDirectory>
                  <artifactItems>
                    <artifactItem>
                      <groupId>${project.groupId}</groupId>
                      <artifactId>${project.artifactId}</artifactId>
                      <version>${project.version}</version>
                      <classifier>sql</classifier>
                    </artifactItem>
                  </artifactItems>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
