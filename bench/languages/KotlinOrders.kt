// classpath: kotlin-stdlib.jar
import java.util.Random
import java.util.function.LongSupplier

/** Data classes, sequences and string templates: replays events on orders, and writes a report. */
class KotlinOrders : LongSupplier {
    data class Line(val product: String, val quantity: Int, val cents: Long)
    data class Order(val id: Int, val customer: String?, val lines: List<Line> = emptyList(), val isPaid: Boolean = false)

    sealed class Event {
        data class Opened(val id: Int, val customer: String?) : Event()
        data class Added(val id: Int, val line: Line) : Event()
        data class Paid(val id: Int) : Event()
    }

    private val events = Random(403).let { random ->
        List(30_000) { index ->
            val id = random.nextInt(index / 6 + 1)
            when (index % 6) {
                0 -> Event.Opened(index / 6, "customer ${random.nextInt(400)}".takeIf { random.nextInt(9) > 0 })
                5 -> Event.Paid(id)
                else -> Event.Added(id, Line("item ${random.nextInt(200)}", 1 + random.nextInt(5), random.nextInt(9_000) + 99L))
            }
        }
    }

    override fun getAsLong(): Long {
        val orders = LinkedHashMap<Int, Order>()
        for (event in events) {
            when (event) {
                is Event.Opened -> orders[event.id] = Order(event.id, event.customer)
                is Event.Added -> orders[event.id]?.let { orders[it.id] = it.copy(lines = it.lines + event.line) }
                is Event.Paid -> orders[event.id]?.let { orders[it.id] = it.copy(isPaid = true) }
            }
        }
        val report = orders.values.asSequence()
            .filter { it.isPaid }
            .flatMap { order -> order.lines.asSequence().map { (order.customer ?: "guest") to it } }
            .groupBy({ it.first }, { it.second })
            .mapValues { (_, lines) -> lines.fold(0L) { sum, (_, quantity, cents) -> sum + quantity * cents } }
            .entries.sortedWith(compareBy({ -it.value }, { it.key }))
            .joinToString("\n") { (customer, cents) ->
                "${customer.padEnd(16)} ${cents / 100}.${(cents % 100).toString().padStart(2, '0')}"
            }
        return report.lineSequence().map { it.split(' ').last().hashCode() }.fold(0L) { sum, hash -> sum * 31 + hash }
    }
}
