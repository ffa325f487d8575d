/** Calls that are fixed when they are linked, and calls that follow the receiver's class. */
public class Shapes {
    interface Named {
        default String name() {
            return "shape";
        }
    }

    abstract static class Shape implements Named {
        int id;

        public abstract double area();

        public int corners() {
            return 0;
        }

        public final boolean isLarge() {
            return area() > 10;
        }
    }

    static class Circle extends Shape {
        double radius = 2;

        @Override
        public double area() {
            return Math.PI * radius * radius;
        }
    }

    static class Square extends Shape {
        boolean isFilled;
        double side = 3;

        @Override
        public double area() {
            return side * side;
        }

        @Override
        public int corners() {
            return 4;
        }

        @Override
        public String name() {
            return "square";
        }
    }

    static double measure(Shape always, Shape varying) {
        double total = always.area();
        total += varying.area();
        total += ((Named) always).name().length();
        return varying.isLarge() ? Math.rint(total) : total;
    }

    public static void main(String[] args) {
        Shape square = new Square();
        System.out.println(measure(square, new Circle()) + measure(square, square));
    }
}
