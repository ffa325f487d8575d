import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.LongSupplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Writes log lines and reads them back, with the JDK's formatter, regular expressions, dates and decimals. */
public class AppLogs implements LongSupplier {
    private static final Pattern LINE =
        Pattern.compile("^(\\S+) \\[(\\w+)\\] user=(\\w+)@([a-z.]+) paid (\\d+\\.\\d+)$");
    private static final LocalDateTime START = LocalDateTime.of(2020, 1, 1, 0, 0);

    @Override
    public long getAsLong() {
        Map<String, BigDecimal> totals = new TreeMap<>();
        for (int i = 0; i < 3000; i++) {
            String time = START.plusSeconds(i * 9973L).format(DateTimeFormatter.ISO_LOCAL_DATE_TIME);
            Matcher line = LINE.matcher(String.format(Locale.ROOT, "%s [%s] user=u%d@example.org paid %.2f", time,
                                                      i % 3 == 0 ? "WARN" : "INFO", i % 41, i * 1.37));
            if (!line.matches()) throw new IllegalStateException();
            BigDecimal net = new BigDecimal(line.group(5)).divide(new BigDecimal("1.19"), 4, RoundingMode.HALF_EVEN);
            totals.merge(LocalDateTime.parse(line.group(1)).getMonth() + line.group(3), net, BigDecimal::add);
        }
        return totals.toString().hashCode();
    }
}
