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

  <artifactId>v5-agent</artifactId>
  <name>V5 Adapters: Java agent</name>
  <description>A Java agent with which every Pulsar client of a JVM serves scalable topics.</description>

  <properties>
    <unpublished>false</unpublished>
  </properties>

  <!-- Its tests in child JVMs are in testing/drop-in and testing/quarkus. -->
  <dependencies>
    <dependency>
      <groupId>io.github.v5adapters</groupId>
      <artifactId>v5-adapters</artifactId>
    </dependency>
    <dependency>
      <groupId>net.bytebuddy</groupId>
      <artifactId>byte-buddy</artifactId>
      <version>1.18.14</version>
    </dependency>
    <!-- For the compiler only, which warns of the annotations in Pulsar and Byte Buddy without these. -->
    <dependency>
      <groupId>io.swagger.core.v3</groupId>
      <artifactId>swagger-annotations-jakarta</artifactId>
      <version>2.2.55</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>com.google.code.findbugs</groupId>
      <artifactId>jsr305</artifactId>
      <version>3.0.2</version>
      <scope>provided</scope>
    </dependency>
  </dependencies>

  <build>
    <pluginManagement>
      <plugins>
        <plugin>
          <artifactId>maven-javadoc-plugin</artifactId>
          <configuration>
            <excludePackageNames>io.github.v5adapters.agent.internal:io.github.v5adapters.agent.embedded</excludePackageNames>
          </configuration>
        </plugin>
      </plugins>
    </pluginManagement>
    <plugins>
      <!-- The adapters and Byte Buddy go into the jar, so its published pom lists no dependency. -->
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
                    <include>net.bytebuddy:byte-buddy</include>
                    <include>com.google.code.findbugs:jsr305:*:*:provided</include>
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
          <forceCreation>true</forceCreation>
          <archive>
            <manifestEntries>
              <Premain-Class>io.github.v5adapters.agent.V5Agent</Premain-Class>
              <Automatic-Module-Name>io.github.v5adapters.agent</Automatic-Module-Name>
            </manifestEntries>
          </archive>
        </configuration>
      </plugin>
      <!-- The agent's jar joins the system class path, so nothing in it may have a name that an application uses. -->
      <plugin>
        <artifactId>maven-shade-plugin</artifactId>
        <executions>
          <execution>
            <goals>
              <goal>shade</goal>
            </goals>
            <configuration>
              <artifactSet>
                <includes>
                  <include>io.github.v5adapters:*</include>
                  <include>net.bytebuddy:byte-buddy</include>
                </includes>
              </artifactSet>
              <filters>
                <filter>
                  <artifact>*:*</artifact>
                  <excludes>
                    <exclude>module-info.class</exclude>
                    <exclude>META-INF/versions/**</exclude>
                    <exclude>META-INF/maven/**</exclude>
                  </excludes>
                </filter>
              </filters>
              <relocations>
                <relocation>
                  <pattern>net.bytebuddy</pattern>
                  <shadedPattern>io.github.v5adapters.agent.bytebuddy</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>io.github.v5adapters</pattern>
                  <shadedPattern>io.github.v5adapters.agent.embedded.adapters</shadedPattern>
                  <excludes>
                    <exclude>io.github.v5adapters.agent.**</exclude>
                  </excludes>
                </relocation>
              </relocations>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>flatten-maven-plugin</artifactId>
        <configuration>
          <pomElements>
            <dependencies>remove</dependencies>
          </pomElements>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
