<configuration>
  <appender name="FILE" class="ch.qos.logback.core.FileAppender">
    <file>${test.log:-target/test.log}</file>
    <append>false</append>
    <encoder>
      <pattern>%d{HH:mm:ss.SSS} %-5level [%thread] %logger{0} %msg %kvp %X%n</pattern>
    </encoder>
  </appender>
  <root level="INFO">
    <appender-ref ref="FILE"/>
  </root>
</configuration>
