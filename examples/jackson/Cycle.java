import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.ObjectMapper;

/** A shelf holds a book that refers back to the shelf. Jackson follows both references, for ever. */
public class Cycle {
    public static class Shelf {
        public Book book;
    }

    public static class Book {
        public String title = "Compilers";
        public Shelf shelf;
    }

    public static void main(String[] args) throws Exception {
        Shelf shelf = new Shelf();
        shelf.book = new Book();
        shelf.book.shelf = shelf;
        try {
            System.out.println(new ObjectMapper().writeValueAsString(shelf));
        } catch (JsonMappingException failure) {
            System.out.println(failure.getCause());
            StackTraceElement[] frames = failure.getCause().getStackTrace();
            for (int i = 100; i < 106; i++) System.out.println("  " + frames[i]);
        }
    }
}
