import static org.objectweb.asm.Opcodes.*;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;

/**
 * A random method with control flow that no Java source has. Each block expects certain types on the stack and in the
 * scratch locals, and any block may jump to any other once it has provided them. So loops are irreducible, values stay
 * on the stack around them, and handlers cover arbitrary ranges, themselves included. The first parameter is fuel,
 * which every loop burns.
 */
final class BytecodeMethod {
    /** The result is a descriptor letter of a primitive type, and the parameters follow the fuel. */
    record Signature(String owner, String name, char result, String parameters) {
        String descriptor() {
            StringBuilder text = new StringBuilder("(I");
            for (char type : parameters.toCharArray()) text.append(BytecodeSteps.descriptor(type));
            return text + ")" + result;
        }
        char resultOnStack() { return "JFD".indexOf(result) >= 0 ? result : 'I'; }
    }

    private record Block(Label label, String stack, char[] scratch, boolean burnsFuel) {}

    private static final int SCRATCH_SLOTS = 5;
    private static final BytecodeSteps.Local FUEL = new BytecodeSteps.Local('I', 0);

    private final Choices choose;
    private final MethodVisitor code;
    private final BytecodeSteps steps;
    private final Signature signature;
    private final List<Signature> callees;
    private final List<Block> blocks = new ArrayList<>(), subroutines = new ArrayList<>();
    /** Places at which a handler's range may start or end. */
    private final List<Label> marks = new ArrayList<>();
    /** HotSpot refuses a subroutine that is called at two depths, so they form a chain or do not nest. */
    private final boolean nestsSubroutines;
    /** The compiler declines irreducible loops, so most methods have only one loop over all blocks and one inside. */
    private final boolean isReducible;
    private int innerHead, innerEnd;
    private int calls;

    BytecodeMethod(Choices choose, MethodVisitor code, Signature signature, List<Signature> callees) {
        this.choose = choose;
        this.code = code;
        this.signature = signature;
        this.callees = callees;
        nestsSubroutines = choose.oneIn(2);
        isReducible = !choose.oneIn(3);
        steps = new BytecodeSteps(choose, code);
    }

    void write(int blockCount, boolean mayUseSubroutines) {
        innerHead = choose.below(blockCount);
        innerEnd = choose.between(innerHead, blockCount - 1);
        for (int k = 0; k < blockCount; k++) {
            blocks.add(anyBlock(blockCount > 1 && (k == 0 || k == innerHead || !isReducible && choose.oneIn(3))));
        }
        for (int k = mayUseSubroutines ? choose.below(3) : 0; k > 0; k--) subroutines.add(anyBlock(false));
        for (int k = 0; k < 2 * blockCount + 1; k++) marks.add(new Label());
        List<Label> handlers = new ArrayList<>();
        for (int k = choose.below(4); k > 0; k--) handlers.add(declareHandler());

        declareLocals();
        // A second way into the loops that follow.
        if (!isReducible) choose.part(() -> branch(-1));
        choose.isolated(() -> conform(blocks.get(0)));
        for (int k = 0; k < blockCount; k++) block(k);
        if (handlers.isEmpty() || isReducible) code.visitLabel(marks.get(2 * blockCount));
        for (Label handler : handlers) handler(handler, !isReducible && handler == handlers.get(0));
        for (int k = 0; k < subroutines.size(); k++) subroutine(k);
        code.visitMaxs(0, 0);
    }

    private Block anyBlock(boolean burnsFuel) {
        StringBuilder stack = new StringBuilder();
        for (int k = choose.of(0, 0, 1, 1, 2, 3, 5); k > 0; k--) stack.append(steps.anyType());
        char[] scratch = emptyScratch();
        for (int k = 0; k < SCRATCH_SLOTS - 1; k++) {
            if (!choose.oneIn(3)) continue;
            scratch[k] = steps.anyType();
            k += BytecodeSteps.words(scratch[k]) - 1;
        }
        return new Block(new Label(), stack.toString(), scratch, burnsFuel);
    }

    private static char[] emptyScratch() { return ("" + BytecodeSteps.NOTHING).repeat(SCRATCH_SLOTS).toCharArray(); }

    private Label declareHandler() {
        Label handler = new Label();
        for (int ranges = choose.between(1, 2); ranges > 0; ranges--) {
            int start = choose.below(marks.size() - 1), end = choose.between(start + 1, marks.size() - 1);
            String type = choose.of(null, "java/lang/RuntimeException", "java/lang/ArithmeticException", "Kit$Failure",
                                    "java/lang/ArrayIndexOutOfBoundsException", "java/lang/NullPointerException");
            code.visitTryCatchBlock(marks.get(start), marks.get(end), handler, type);
        }
        return handler;
    }

    private void declareLocals() {
        int slot = 1;
        for (char type : signature.parameters.toCharArray()) {
            steps.stable.add(new BytecodeSteps.Local(type, slot));
            slot += BytecodeSteps.words(type);
        }
        // Some methods have slots on both sides of 256, where instructions become wide, and a few have huge frames.
        if (choose.oneIn(6)) slot = choose.oneIn(12) ? 4500 : choose.between(245, 256);
        steps.scratch = emptyScratch();
        for (char type : "IIJFDBA".toCharArray()) {
            if (signature.parameters.indexOf(type) >= 0 && choose.oneIn(2)) continue;
            var local = new BytecodeSteps.Local(type, slot);
            steps.fresh(type);
            steps.store(local);
            steps.stable.add(local);
            slot += BytecodeSteps.words(type);
        }
        steps.firstScratch = slot;
    }

    private void enter(Label label, String stack, char[] scratch) {
        code.visitLabel(label);
        steps.stack = stack;
        steps.scratch = scratch.clone();
    }

    private void conform(Block target) {
        steps.reshape(target.stack);
        for (int k = 0; k < SCRATCH_SLOTS; k++) {
            if (target.scratch[k] == BytecodeSteps.NOTHING || target.scratch[k] == steps.scratch[k]) continue;
            steps.push(target.scratch[k]);
            steps.storeScratch(k);
        }
    }

    private void block(int number) {
        Block block = blocks.get(number);
        enter(block.label, block.stack, block.scratch);
        mark(2 * number);
        if (block.burnsFuel) burnFuel();
        for (int half = 0; half < 2; half++) {
            if (half == 1) mark(2 * number + 1);
            for (int k = choose.between(1, 6); k > 0; k--) choose.part(() -> step(number));
        }
        boolean isLast = number == blocks.size() - 1;
        boolean jumps = choose.oneIn(5);
        choose.isolated(() -> {
            if (blocks.size() == 1) {
                leave();
                return;
            }
            Block next = isLast || jumps ? target(number) : blocks.get(number + 1);
            conform(next);
            if (isLast || jumps) code.visitJumpInsn(GOTO, next.label);
        });
    }

    // The nop keeps every range from being empty.
    private void mark(int number) {
        code.visitLabel(marks.get(number));
        code.visitLineNumber(number + 1, marks.get(number));
        code.visitInsn(NOP);
    }

    private void step(int block) {
        switch (choose.below(16)) {
            case 0, 1 -> branch(block);
            case 2 -> diamond();
            case 3 -> call();
            case 4 -> callSubroutine(0);
            default -> steps.step();
        }
    }

    /** A later block, or an earlier one that burns fuel. Null if there is neither. */
    private Block target(int from) {
        List<Block> allowed = new ArrayList<>(blocks.subList(from + 1, blocks.size()));
        blocks.subList(0, from + 1).stream().filter(Block::burnsFuel).forEach(allowed::add);
        if (isReducible && from < innerHead) allowed.removeAll(blocks.subList(innerHead + 1, innerEnd + 1));
        if (isReducible && from > innerEnd && innerHead > 0) allowed.remove(blocks.get(innerHead));
        return allowed.isEmpty() ? null : choose.among(allowed);
    }

    private void branch(int from) {
        Block target = target(from);
        if (target == null) return;
        conform(target);
        if (!choose.oneIn(5)) {
            jumpIf(target.label);
            return;
        }
        Label onward = new Label();
        Label[] labels = new Label[choose.between(1, 4)];
        Arrays.setAll(labels, k -> choose.oneIn(2) ? onward : target.label);
        int low = choose.of(0, -1, Integer.MIN_VALUE, Integer.MAX_VALUE - labels.length + 1);
        steps.push('I');
        steps.constant(3);
        steps.plain(IAND, 1, "");
        steps.constant(low);
        steps.plain(IADD, 2, "");
        if (choose.oneIn(2)) {
            code.visitTableSwitchInsn(low, low + labels.length - 1, onward, labels);
        } else {
            int[] keys = new int[choose.below(labels.length + 1)];
            Arrays.setAll(keys, k -> low + k);
            code.visitLookupSwitchInsn(onward, keys, Arrays.copyOf(labels, keys.length));
        }
        code.visitLabel(onward);
    }

    /** Leaves the stack as it is. */
    private void jumpIf(Label label) {
        String before = steps.stack;
        char type = steps.anyType();
        int opcode = choose.between(IFEQ, IFLE);
        if (choose.oneIn(4)) {
            code.visitFieldInsn(GETSTATIC, BytecodeSteps.KIT, "phase", "I");
            opcode = choose.of(IFNE, IFGT, IFEQ);
        } else if (!before.isEmpty() && steps.top() == 'I' && choose.oneIn(2)) {
            code.visitInsn(DUP);
        } else if (type == 'B' || type == 'A') {
            opcode = choose.of(IFNULL, IFNONNULL, IF_ACMPEQ, IF_ACMPNE);
            steps.push(type);
            if (opcode < IFNULL) steps.push(type);
        } else {
            steps.push(type);
            steps.push(type);
            if (type == 'I') {
                opcode += IF_ICMPEQ - IFEQ;
            } else {
                code.visitInsn(type == 'J' ? LCMP : (type == 'F' ? FCMPL : DCMPL) + choose.below(2));
            }
        }
        code.visitJumpInsn(opcode, label);
        steps.stack = before;
    }

    // One path replaces values deep in the stack, and the other leaves them.
    private void diamond() {
        Block join = new Block(new Label(), steps.stack, steps.scratch.clone(), false);
        jumpIf(join.label);
        for (int k = choose.between(1, 3); k > 0; k--) steps.step();
        conform(join);
        enter(join.label, join.stack, join.scratch);
    }

    private void call() {
        if (callees.isEmpty() || calls++ >= 2) return;
        Signature callee = choose.among(callees);
        steps.constant(choose.below(2));
        for (char type : callee.parameters.toCharArray()) steps.push(type);
        code.visitMethodInsn(INVOKESTATIC, callee.owner, callee.name, callee.descriptor(), false);
        steps.effect(1 + callee.parameters.length(), "" + callee.resultOnStack());
    }

    private void callSubroutine(int first) {
        if (first >= subroutines.size() || first > 0 && !nestsSubroutines) return;
        Block subroutine = subroutines.get(nestsSubroutines ? first : choose.below(subroutines.size()));
        steps.reshape(subroutine.stack);
        code.visitJumpInsn(JSR, subroutine.label);
    }

    // It has scratch slots of its own, so those of its callers keep their types, which differ from one to the next.
    private void subroutine(int number) {
        Block subroutine = subroutines.get(number);
        steps.firstScratch += SCRATCH_SLOTS + 1;
        int returnAddress = steps.firstScratch - 1;
        enter(subroutine.label, subroutine.stack, emptyScratch());
        code.visitVarInsn(ASTORE, returnAddress);
        for (int k = choose.between(1, 5); k > 0; k--) {
            choose.part(() -> choose.<Runnable>of(steps::step, this::diamond, () -> callSubroutine(number + 1)).run());
        }
        choose.isolated(() -> steps.reshape(subroutine.stack));
        code.visitVarInsn(RET, returnAddress);
    }

    private void handler(Label label, boolean isCovered) {
        enter(label, "", emptyScratch());
        choose.isolated(() -> {
            if (choose.oneIn(3)) {
                code.visitInsn(POP);
            } else {
                code.visitTypeInsn(CHECKCAST, "java/lang/Throwable");
                code.visitMethodInsn(INVOKESTATIC, BytecodeSteps.KIT, "mix", "(Ljava/lang/Throwable;)V", false);
            }
            burnFuel();
        });
        choose.part(steps::step);
        if (isCovered) code.visitLabel(marks.get(marks.size() - 1));
        choose.isolated(() -> {
            if (blocks.size() == 1) {
                leave();
                return;
            }
            Block target = isReducible ? blocks.get(0) : choose.among(blocks);
            conform(target);
            code.visitJumpInsn(GOTO, target.label);
        });
    }

    private void burnFuel() {
        Label onward = new Label();
        String stack = steps.stack;
        char[] scratch = steps.scratch.clone();
        code.visitIincInsn(FUEL.slot(), -1);
        code.visitVarInsn(ILOAD, FUEL.slot());
        code.visitJumpInsn(IFGE, onward);
        choose.isolated(this::leave);
        enter(onward, stack, scratch);
    }

    // It may return with more on the stack, and with an int too large for its narrow result type.
    private void leave() {
        if (blocks.size() > 1) {
            while (!steps.stack.isEmpty() && !choose.oneIn(4)) steps.callKit("mix", "" + steps.top(), "");
            for (var local : steps.stable) {
                if (choose.oneIn(3)) continue;
                steps.load(local);
                steps.callKit("mix", "" + local.type(), "");
            }
        }
        steps.need("" + signature.resultOnStack());
        code.visitInsn(BytecodeSteps.opcode(signature.resultOnStack(), IRETURN));
    }
}
