/** iinc changes a local in place. Whether it comes before or after iload decides the value of the expression. */
public class Increment {
    static int prefix(int i) {
        return ++i;
    }

    static int postfix(int i) {
        return i++;
    }

    static int selfAssigned(int i) {
        i = i++;
        return i;
    }

    static int mixed(int i) {
        return i++ + ++i;
    }

    public static void main(String[] args) {
        System.out.println(prefix(10));
        System.out.println(postfix(10));
        System.out.println(selfAssigned(10));
        System.out.println(mixed(10));
    }
}
