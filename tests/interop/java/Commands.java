import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.util.Map;

/** The command loop that driver/peer.py describes. */
final class Commands {
  static final String HOST = "127.0.0.1";
  static final ObjectMapper JSON = new ObjectMapper();

  interface Command {
    Object run(JsonNode arguments) throws Exception;
  }

  private Commands() {}

  static void obey(Map<String, Command> commands) throws IOException {
    var input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    var output = new PrintStream(System.out, true, UTF_8);
    output.println("{\"ok\": \"ready\"}");
    for (String line = input.readLine(); line != null; line = input.readLine()) {
      var arguments = JSON.readTree(line);
      var answer = JSON.createObjectNode();
      try {
        answer.putPOJO("ok", commands.get(arguments.get("command").asText()).run(arguments));
      } catch (Exception | StackOverflowError error) {
        error.printStackTrace();
        answer.put("error", error.toString());
      }
      output.println(JSON.writeValueAsString(answer));
    }
    // The servers' threads would keep the JVM alive.
    System.exit(0);
  }
}
