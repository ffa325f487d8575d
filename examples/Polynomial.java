/** Arithmetic that keeps the operand stack busy. */
public class Polynomial {
    static int evaluate(int a, int b, int x) {
        return a * x + b * (x + 1);
    }

    static int sum(int count) {
        int total = 0;
        for (int x = 0; x < count; x++) {
            total = total + evaluate(2, 3, x);
        }
        return total;
    }

    public static void main(String[] args) {
        System.out.println(sum(args.length == 0 ? 3 : Integer.parseInt(args[0])));
    }
}
