// classpath: scala-library.jar
import java.util.function.LongSupplier
import scala.collection.immutable.{Queue, TreeMap}

/** Immutable collections and closures: word counts, anagrams, and a breadth-first search of a graph. */
final class ScalaCollections extends LongSupplier {
  private val random = new scala.util.Random(402)
  private val words = Vector.fill(8000)(List.fill(2 + random.nextInt(3))(('a' + random.nextInt(9)).toChar).mkString)
  private val edges = (0 until 3000).map(from => from -> List.fill(3)(random.nextInt(3000))).toMap

  private def distances(queue: Queue[Int], found: Map[Int, Int]): Map[Int, Int] =
    if (queue.isEmpty) found
    else {
      val (next, rest) = queue.dequeue
      val fresh = edges(next).distinct.filterNot(found.contains)
      distances(rest.enqueue(fresh), found ++ fresh.map(_ -> (found(next) + 1)))
    }

  def getAsLong(): Long = {
    val counts = words.foldLeft(TreeMap.empty[String, Int]) { (sofar, word) =>
      sofar.updated(word, sofar.getOrElse(word, 0) + 1)
    }
    val commonest = counts.toSeq.sortBy { case (word, count) => (-count, word) }.take(50)
    val anagrams = counts.keys.groupBy(_.sorted).values.map(_.size).filter(_ > 1).sum
    val neighbours = words.iterator.zip(words.iterator.drop(1)).count { case (a, b) => a.last == b.head }
    val reach = distances(Queue(0), Map(0 -> 0)).values.sum
    commonest.map { case (word, count) => word.hashCode.toLong * count }.sum + anagrams * 7L + neighbours + reach
  }
}
