// What each bytecode does, in a sentence.
'use strict';

const TYPE_WORDS = {i: 'int', l: 'long', f: 'float', d: 'double', a: 'reference', b: 'byte', c: 'char', s: 'short'};
const COMPARISONS = {eq: '==', ne: '!=', lt: '<', ge: '>=', gt: '>', le: '<='};
const OPERATORS = {add: '+', sub: '-', mul: '*', div: '/', rem: '%', shl: '<<', shr: '>>', ushr: '>>>', and: '&', or: '|', xor: '^'};
const BECOME_LOCALS = 'The arguments on the operand stack become its first locals.';

// A pattern for the instruction's text, and a function of the pattern's groups.
const MEANINGS = [
  [/^aconst_null/, () => 'Push null.'],
  [/^(\w)const_(\w+)/, (type, value) => `Push the ${TYPE_WORDS[type]} ${value.replace('m', '-')}.`],
  [/^[bs]ipush (.*)/, value => `Push the int ${value}.`],
  [/^ldc/, () => 'Push a constant from the constant pool.'],
  [/^(\w)aload/, () => 'Pop an index and an array, and push that element.'],
  [/^(\w)astore/, () => 'Pop a value, an index and an array, and store the value in that element.'],
  [/^(\w)load[_ ](\d+)/, (type, slot) => `Push a copy of the ${TYPE_WORDS[type]} in slot ${slot}.`],
  [/^(\w)store[_ ](\d+)/, (type, slot) => `Pop the ${TYPE_WORDS[type]} on top into slot ${slot}.`],
  [/^iinc (\d+), (.*)/, (slot, amount) => `Add ${amount} to slot ${slot}, in place. The operand stack is not touched.`],
  [/^(\w)(add|sub|mul|div|rem|shl|shr|ushr|and|or|xor)$/, (type, name) => `Pop b, pop a, and push the ${TYPE_WORDS[type]} a ${OPERATORS[name]} b.`],
  [/^\wneg/, () => 'Negate the value on top.'],
  [/^(\w)2(\w)$/, (from, to) => `Convert the ${TYPE_WORDS[from]} on top to ${TYPE_WORDS[to]}.`],
  [/^[lfd]cmp/, () => 'Pop b, pop a, and push -1, 0 or 1 as a is less than, equal to or greater than b.'],
  [/^if_.cmp(\w\w) (\d+)/, (test, target) => `Pop b, pop a, and jump to ${target} if a ${COMPARISONS[test]} b.`],
  [/^if(non)?null (\d+)/, (not, target) => `Pop a reference, and jump to ${target} if it is ${not ? 'not ' : ''}null.`],
  [/^if(\w\w) (\d+)/, (test, target) => `Pop an int, and jump to ${target} if it is ${COMPARISONS[test]} 0.`],
  [/^goto\S* (\d+)/, target => `Jump to ${target}.`],
  [/^\w+switch/, () => 'Pop an int, and jump to its case.'],
  [/^return/, () => 'Pop this frame, and go on at the return address.'],
  [/^(\w)return/, type => `Pop this frame, and push the ${TYPE_WORDS[type]} on top onto the caller's operand stack.`],
  [/^getstatic/, () => 'Push a static field, which all threads share.'],
  [/^putstatic/, () => 'Pop a value into a static field, which all threads share.'],
  [/^getfield/, () => 'Pop an object, and push one of its fields.'],
  [/^putfield/, () => 'Pop a value and an object, and store the value in a field of the object.'],
  [/^invokestatic/, () => `Call a method that needs no receiver. ${BECOME_LOCALS}`],
  [/^invokespecial/, () => `Call exactly this method, whatever the receiver's class. ${BECOME_LOCALS}`],
  [/^invoke(virtual|interface)/, () => `Call the method that the receiver's class selects. ${BECOME_LOCALS}`],
  [/^invokedynamic/, () => 'Call whatever a bootstrap method linked this site to, the first time that it ran.'],
  [/^new /, () => 'Allocate an object on the heap with its fields zero, and push a reference. No constructor has run yet.'],
  [/^multianewarray/, () => 'Pop a length for each dimension, allocate the arrays, and push the outermost.'],
  [/^a?newarray/, () => 'Pop a length, allocate an array on the heap, and push a reference.'],
  [/^arraylength/, () => 'Pop an array, and push its length.'],
  [/^athrow/, () => 'Pop an exception and throw it.'],
  [/^checkcast/, () => 'Throw ClassCastException unless the reference on top is null or of this type.'],
  [/^instanceof/, () => 'Pop a reference, and push 1 if it is of this type, else 0.'],
  [/^monitorenter/, () => 'Pop an object and take its lock, waiting while another thread holds it.'],
  [/^monitorexit/, () => 'Pop an object and release its lock.'],
  [/^pop/, () => 'Drop what is on top.'],
  [/^dup2?_x/, () => 'Copy what is on top to a place further down.'],
  [/^dup/, () => 'Push a copy of what is on top.'],
  [/^swap/, () => 'Exchange the two values on top.'],
];

function meaningOf(instruction) {
  for (const [pattern, describe] of MEANINGS) {
    const match = pattern.exec(instruction);
    if (match) return describe(...match.slice(1));
  }
  return 'Do nothing.';
}
