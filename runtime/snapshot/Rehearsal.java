import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.DoubleBinaryOperator;
import java.util.function.DoubleUnaryOperator;
import java.util.function.Function;
import java.util.function.IntBinaryOperator;
import java.util.function.IntFunction;
import java.util.function.IntSupplier;
import java.util.function.IntUnaryOperator;
import java.util.function.LongUnaryOperator;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Runs once, in the VM that makes the snapshot, and is unloaded before that is saved. What stays is what the library
 * has set up for it: initialised classes, linked call sites, and the code that java.lang.invoke generates once for each
 * shape of lambda and of string concatenation.
 *
 * <p>It must not touch anything that depends on the run: no files, locales, clocks, threads or random numbers.
 */
final class Rehearsal {
    static {
        Rehearsal rehearsal = new Rehearsal();
        rehearsal.lambdas("a", "b", 1, 2L, 3.0);
        rehearsal.concatenations("a", List.of(), 1, 2L, 3.0, 4f, 'c', true);
        rehearsal.streams(List.of("one", "two", "three"));
    }

    private void keep(Object... results) {}

    /** The shapes differ in what is captured, and in the kind and signature of the method that is called. */
    private void lambdas(String s, String t, int i, long l, double d) {
        // clang-format off: it cannot read a cast before a lambda
        keep((Runnable) () -> {}, (Runnable) () -> s.length(), (Runnable) () -> s.concat(t),
             (Runnable) () -> keep(), (Runnable) () -> keep(s), (Runnable) () -> keep(s, t),
             (Runnable) () -> s.charAt(i), (Runnable) () -> Math.abs(i), (Runnable) () -> keep(i));
        keep((Supplier<String>) () -> "", (Supplier<String>) () -> s, (Supplier<String>) s::trim,
             (Supplier<List<String>>) ArrayList::new, (IntSupplier) () -> 1, (IntSupplier) () -> i);
        keep((Consumer<String>) x -> {}, (Consumer<String>) x -> s.concat(x), (Consumer<String>) s::concat,
             (Consumer<String>) new ArrayList<String>()::add, (Consumer<List<String>>) List::clear);
        keep((Function<String, String>) x -> x, (Function<String, String>) x -> s,
             (Function<String, String>) String::trim,
             (Function<String, Integer>) x -> i, (Function<String, Integer>) Integer::parseInt,
             (Function<List<String>, Integer>) List::size, (Function<String, StringBuilder>) StringBuilder::new);
        keep((BiFunction<String, String, String>) (x, y) -> x, (BiFunction<String, String, String>) String::concat,
             (Comparator<String>) (x, y) -> 0, (Comparator<String>) String::compareTo);
        keep((IntUnaryOperator) x -> x, (IntUnaryOperator) x -> i, (IntBinaryOperator) (x, y) -> x,
             (IntFunction<String[]>) String[]::new, (LongUnaryOperator) x -> x, (LongUnaryOperator) x -> l,
             (DoubleUnaryOperator) x -> x, (DoubleUnaryOperator) x -> d, (DoubleBinaryOperator) (x, y) -> x);
        // clang-format on
    }

    private void concatenations(String s, Object o, int i, long l, double d, float f, char c, boolean b) {
        keep("<" + s, "<" + o, "<" + i, "<" + l, "<" + d, "<" + f, "<" + c, "<" + b, s + ">", i + ">", l + ">",
             d + ">");
        keep("<" + s + ">", "<" + o + ">", "<" + i + ">", "<" + l + ">", "<" + d + ">", "<" + c + ">", "<" + b + ">");
        keep(s + s, s + o, s + i, s + l, s + d, s + c, i + s, c + s);
        keep(s + "," + s, s + "," + o, s + "," + i, s + "," + l, s + "," + d, s + "," + b, i + "," + s, i + "," + i,
             i + "," + l, i + "," + d, l + "," + l, l + "," + s, d + "," + d);
        keep(s + "," + s + "," + s, s + "," + s + "," + i, s + "," + i + "," + s, s + "," + i + "," + i,
             i + "," + s + "," + s, i + "," + i + "," + i, s + "," + s + "," + s + "," + s);
    }

    private void streams(List<String> words) {
        keep(words.stream().filter(word -> !word.isEmpty()).map(String::trim).collect(Collectors.toList()),
             words.stream().sorted().distinct().skip(1).limit(2).toList(),
             words.stream().flatMap(Stream::of).collect(Collectors.toSet()),
             words.stream().collect(Collectors.joining(",")),
             words.stream().collect(Collectors.groupingBy(String::length, Collectors.counting())),
             words.stream().collect(Collectors.toMap(Function.identity(), String::length)),
             words.stream().sorted(Comparator.comparing(String::length)).findFirst(),
             words.stream().max(Comparator.comparingInt(String::length)), words.stream().reduce("", String::concat),
             words.stream().anyMatch(String::isEmpty), words.stream().count(),
             words.stream().mapToInt(String::length).sum(), words.stream().mapToLong(String::length).sum(),
             words.stream().mapToDouble(String::length).sum());
        keep(IntStream.range(0, 3).filter(x -> x > 0).map(x -> x * x).sum(),
             IntStream.rangeClosed(1, 3).mapToObj(Integer::toString).toArray(),
             Arrays.stream(new int[] {1, 2}).boxed().toList(), IntStream.of(1, 2).average(), IntStream.of(1, 2).max());
        Map<String, Integer> counts = new HashMap<>();
        words.stream().forEach(word -> counts.merge(word, 1, Integer::sum));
        counts.forEach((word, count) -> {});
    }
}
