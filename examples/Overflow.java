/** A recursion whose base case is never reached: it counts down from an odd number in steps of two. */
public class Overflow {
    static int countDown(int n) {
        return n == 0 ? 0 : 1 + countDown(n - 2);
    }

    public static void main(String[] args) {
        try {
            countDown(7);
        } catch (StackOverflowError error) {
            System.out.println(error);
        }
    }
}
