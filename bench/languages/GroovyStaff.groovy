// classpath: groovy-all.jar
import java.util.function.LongSupplier

/** Dynamic calls, closures, operators and interpolated strings: queries on a list of maps and beans. */
class GroovyStaff implements LongSupplier {
    static class Money {
        long cents

        def plus(other) { new Money(cents: cents + other.cents) }
        def multiply(factor) { new Money(cents: cents * factor) }
    }

    private final staff

    GroovyStaff() {
        def random = new Random(404)
        staff = (0..<1500).collect { id ->
            [name: "person $id".toString(), team: "team ${random.nextInt(40)}".toString(), years: random.nextInt(30),
             pay: new Money(cents: 200_000 + random.nextInt(500_000))]
        }
    }

    def fibonacci(n) { n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2) }

    long getAsLong() {
        def costs = staff.findAll { it.years > 2 }.groupBy { it.team }.collectEntries { team, members ->
            [team, members.inject(new Money(cents: 0)) { sum, member -> sum + member.pay * 12 }]
        }
        def lines = costs.sort { -it.value.cents }.collect { team, cost -> "${team.toUpperCase()}: ${cost.cents}" }
        def grades = staff.countBy { member ->
            switch (member.years) {
                case 0..4: return 'junior'
                case { it % 10 == 0 }: return 'jubilee'
                default: return 'senior'
            }
        }
        lines.join('\n').hashCode() * 31L + grades.sort().toString().hashCode() + fibonacci(18)
    }
}
