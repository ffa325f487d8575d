/** Its time is the VM's start-up and exit. */
public final class Empty {
    public static void main(String[] args) {}
}
