import com.sun.tools.attach.VirtualMachine;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import javax.management.remote.JMXConnector;
import javax.management.remote.JMXConnectorFactory;
import javax.management.remote.JMXServiceURL;

/** Connects to a local VM as jconsole does, and counts its deadlocked threads. */
public class JmxProbe {
    public static void main(String[] args) throws Exception {
        JMXServiceURL address = new JMXServiceURL(VirtualMachine.attach(args[0]).startLocalManagementAgent());
        try (JMXConnector connector = JMXConnectorFactory.connect(address)) {
            var threads = ManagementFactory.getPlatformMXBean(connector.getMBeanServerConnection(), ThreadMXBean.class);
            System.out.println("deadlocked=" + threads.findDeadlockedThreads().length);
        }
    }
}
