import java.util.List;
import java.util.stream.Collectors;

/** A small program with lambdas, streams and string concatenation. */
public class Lambdas {
    public static void main(String[] args) {
        List<String> words = List.of("top", "of", "stack");
        int letters = words.stream().filter(word -> word.length() > 2).mapToInt(String::length).sum();
        String shouted = words.stream().map(word -> word.toUpperCase()).collect(Collectors.joining(" "));
        System.out.println("words: " + shouted + ", letters: " + letters);
    }
}
