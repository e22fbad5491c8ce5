import com.fasterxml.jackson.databind.JsonNode;
import io.netty.channel.socket.SocketChannel;
import io.netty.handler.codec.compression.JdkZlibDecoder;
import io.netty.handler.codec.compression.JdkZlibEncoder;
import io.netty.handler.ssl.ClientAuth;
import io.netty.handler.ssl.JdkSslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProvider;
import java.io.File;
import java.util.function.Consumer;
import javax.net.ssl.SSLException;

/** TLS and deflate, as a command's arguments ask for them. */
final class Layers {
  private Layers() {}

  /** Null without TLS. */
  static JdkSslContext serverTls(JsonNode arguments) throws SSLException {
    var tls = arguments.path("tls");
    if (!tls.isObject()) {
      return null;
    }
    var builder = SslContextBuilder.forServer(file(tls, "certificate"), file(tls, "key"));
    if (tls.has("authority")) {
      builder.trustManager(file(tls, "authority")).clientAuth(ClientAuth.REQUIRE);
    }
    return (JdkSslContext) builder.sslProvider(SslProvider.JDK).build();
  }

  /** Null without TLS. */
  static JdkSslContext clientTls(JsonNode arguments) throws SSLException {
    var tls = arguments.path("tls");
    if (!tls.isObject()) {
      return null;
    }
    var builder = SslContextBuilder.forClient().trustManager(file(tls, "authority"));
    if (tls.has("certificate")) {
      builder.keyManager(file(tls, "certificate"), file(tls, "key"));
    }
    return (JdkSslContext) builder.sslProvider(SslProvider.JDK).build();
  }

  /** Puts deflate inside TLS. */
  static Consumer<SocketChannel> pipeline(JsonNode arguments, JdkSslContext tls) {
    return channel -> {
      if (tls != null) {
        int port = arguments.path("port").asInt();
        channel.pipeline().addLast(tls.newHandler(channel.alloc(), Commands.HOST, port));
      }
      if (arguments.has("deflate")) {
        channel.pipeline().addLast(new JdkZlibEncoder(), new JdkZlibDecoder(0));
      }
    };
  }

  private static File file(JsonNode tls, String key) {
    return new File(tls.get(key).asText());
  }
}
