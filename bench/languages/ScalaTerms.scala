// classpath: scala-library.jar
import java.util.function.LongSupplier

/** Case classes and pattern matching: differentiates, simplifies and evaluates random terms. */
final class ScalaTerms extends LongSupplier {
  import ScalaTerms._

  private val terms = { val random = new scala.util.Random(401); List.fill(300)(grow(random, 6)) }

  def getAsLong(): Long = {
    val values = Map("x" -> 3L, "y" -> -2L, "z" -> 5L)
    val results = for (term <- terms; name <- values.keys.toList.sorted) yield {
      val derivative = simplify(derive(term, name))
      evaluate(derivative, values) + variables(derivative).size
    }
    results.foldLeft(0L)(_ * 31 + _)
  }
}

object ScalaTerms {
  sealed trait Term
  final case class Number(value: Long) extends Term
  final case class Variable(name: String) extends Term
  final case class Sum(left: Term, right: Term) extends Term
  final case class Product(left: Term, right: Term) extends Term

  def grow(random: scala.util.Random, depth: Int): Term = random.nextInt(if (depth == 0) 2 else 8) match {
    case 0 => Number(random.nextInt(4))
    case 1 => Variable("xyz".charAt(random.nextInt(3)).toString)
    case kind if kind < 5 => Sum(grow(random, depth - 1), grow(random, depth - 1))
    case _ => Product(grow(random, depth - 1), grow(random, depth - 1))
  }

  def derive(term: Term, by: String): Term = term match {
    case Variable(`by`) => Number(1)
    case Number(_) | Variable(_) => Number(0)
    case Sum(left, right) => Sum(derive(left, by), derive(right, by))
    case Product(left, right) => Sum(Product(derive(left, by), right), Product(left, derive(right, by)))
  }

  def simplify(term: Term): Term = term match {
    case Sum(left, right) =>
      (simplify(left), simplify(right)) match {
        case (Number(a), Number(b)) => Number(a + b)
        case (Number(0), other) => other
        case (other, Number(0)) => other
        case (a, b) if a == b => Product(Number(2), a)
        case (a, b) => Sum(a, b)
      }
    case Product(left, right) =>
      (simplify(left), simplify(right)) match {
        case (Number(0), _) | (_, Number(0)) => Number(0)
        case (Number(1), other) => other
        case (other, Number(1)) => other
        case (a, b) => Product(a, b)
      }
    case leaf => leaf
  }

  def evaluate(term: Term, values: Map[String, Long]): Long = term match {
    case Number(value) => value
    case Variable(name) => values.getOrElse(name, 0L)
    case Sum(left, right) => evaluate(left, values) + evaluate(right, values)
    case Product(left, right) => evaluate(left, values) * evaluate(right, values)
  }

  def variables(term: Term): Set[String] = term match {
    case Number(_) => Set.empty
    case Variable(name) => Set(name)
    case Sum(left, right) => variables(left) ++ variables(right)
    case Product(left, right) => variables(left) ++ variables(right)
  }
}
