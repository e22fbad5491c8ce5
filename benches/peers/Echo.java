import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import java.io.File;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import org.apache.avro.Protocol;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.ipc.Server;
import org.apache.avro.ipc.generic.GenericResponder;
import org.apache.avro.ipc.jetty.HttpServer;
import org.apache.avro.ipc.netty.NettyServer;

/** {@code Echo PROTOCOL netty|jetty} prints a loopback port and serves on it. */
final class Echo extends GenericResponder {
  private Echo(Protocol protocol) {
    super(protocol);
  }

  @Override
  public Object respond(Protocol.Message message, Object request) {
    return ((GenericRecord) request).get(0);
  }

  public static void main(String[] arguments) throws Exception {
    var echo = new Echo(Protocol.parse(new File(arguments[0])));
    var address = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
    // The server has one core. Its default pools would switch threads twice for each call.
    var loop = new MultiThreadIoEventLoopGroup(1, NioIoHandler.newFactory());
    Server server =
        arguments[1].equals("netty")
            ? new NettyServer(echo, address, null, null, null, loop, loop)
            : new HttpServer(echo, address);
    server.start();
    System.out.println(server.getPort());
    server.join();
  }
}
