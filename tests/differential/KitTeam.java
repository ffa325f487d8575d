import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.LongSupplier;

/**
 * What every generated program with several threads stands on. The threads run the same rounds, and the checksum is the
 * same however they interleave, because a thread does only three things with shared data: it makes changes that
 * commute, it takes turns, and it checks what must always hold. A failed check ends the VM.
 */
public abstract class KitTeam implements LongSupplier {
    /** Immutable, so even a race shows it whole. */
    static class Node {
        final long value, complement;
        Node next;

        Node(long value) {
            this.value = value;
            complement = ~value;
        }
        int weight() { return (int) value; }
    }

    /** Its fields are plain. It is guarded by its monitor, its lock or its flag, as the program chooses. */
    static final class Account {
        final ReentrantLock lock;
        final AtomicInteger flag = new AtomicInteger();
        long credit, debit;
        Node history;

        Account(boolean isFair) { lock = new ReentrantLock(isFair); }
        synchronized void book(long amount) {
            credit += amount;
            debit -= amount;
        }
    }

    static final class Failure extends RuntimeException {
        Failure() { super(null, null, false, false); }
    }

    /** One thread. Others touch only its mailboxes, and what it shows them. */
    final class Member extends Thread {
        final int number;
        Member next, previous;
        long sum;
        int rareOnes = 4; // how many more of the slow statements it may run

        Node posted; // under the member's `mailbox`
        final Object mailbox = new Object();
        long parcel; // written before `parcels` grows
        volatile int parcels, parcelsTaken;
        int parcelsSent;
        volatile int interruptsWanted;
        int interruptsSent;

        Node shown = new Node(0); // with no ordering
        volatile long[] published = {0, 0};

        Member(int number) {
            super(null, null, "member", 256 << 10);
            this.number = number;
        }

        void mix(long value) { sum = (sum ^ sum >>> 29) * 0x9e3779b97f4a7c15L + value; }

        @Override
        public void run() {
            try {
                meet();
                for (int round = 0; round < rounds; round++) work(this, round, (int) (sum >> 20) + number, sum);
            } catch (Throwable e) {
                e.printStackTrace();
                Runtime.getRuntime().halt(1);
            }
        }
    }

    static final AtomicLong TOTAL = new AtomicLong();
    static final AtomicReference<Node> STACK = new AtomicReference<>();
    static final ConcurrentHashMap<Integer, Object> AGREED = new ConcurrentHashMap<>();
    static final VarHandle BYTES = MethodHandles.arrayElementVarHandle(byte[].class);
    static final VarHandle LONGS = MethodHandles.arrayElementVarHandle(long[].class);

    final Account[] accounts = {new Account(false), new Account(true), new Account(false), new Account(false)};
    final byte[] bytes = new byte[4];
    final long[] longs = new long[4];
    /** Each member writes its own element, beside those of the others. */
    final byte[] neighbours;
    final Member[] members;
    private final int rounds;
    private int arrivals, turns;
    private long story;

    KitTeam(int threads, int rounds) {
        members = new Member[threads];
        neighbours = new byte[threads];
        this.rounds = rounds;
    }

    abstract void work(Member me, int round, int i0, long j0) throws InterruptedException;

    static void check(boolean holds) {
        if (!holds) throw new AssertionError();
    }

    /** All threads must bring the same object for a key. */
    static void agree(int key, Object object) {
        Object first = AGREED.putIfAbsent(key, object);
        check(first == null || first == object);
    }

    /** Whichever thread ran a failing initialiser gets one kind of error, and all others another. */
    static void failed(LinkageError error) {
        if (error instanceof ExceptionInInitializerError) {
            TOTAL.incrementAndGet();
        } else if (!(error instanceof NoClassDefFoundError)) {
            throw error;
        }
    }

    /** Starting and joining order the plain accesses. */
    static long inNewThread(long value) throws InterruptedException {
        long[] cell = {value};
        Thread child = new Thread() {
            @Override
            public void run() {
                cell[0] = new Node(cell[0]).complement;
            }
        };
        child.start();
        child.join();
        return cell[0];
    }

    static void push(Node node) {
        do node.next = STACK.get();
        while (!STACK.compareAndSet(node.next, node));
    }

    /** Overflows the stack with two monitors held at each level, and must let go of them all. */
    static void overflow(Object lock, Node node) {
        try {
            sink(lock, node);
        } catch (StackOverflowError e) {
            check(!Thread.holdsLock(node));
        }
    }

    private static int sink(Object lock, Node node) {
        synchronized (lock) {
            synchronized (node) { return sink(lock, new Node(node.value + 1)) + node.weight(); }
        }
    }

    // ---- Every member must call these, in the same order and with no lock held ----

    synchronized void meet() throws InterruptedException {
        int meeting = arrivals++ / members.length;
        if (arrivals % members.length == 0) notifyAll();
        while (arrivals / members.length == meeting) wait();
    }

    /** A change that does not commute. Zero milliseconds is no timeout. */
    synchronized long takeTurn(Member me, long value, int millis) throws InterruptedException {
        while (turns % members.length != me.number) wait(millis);
        turns++;
        notifyAll();
        return story = story * 31 + value;
    }

    /** Gives the next member a value, and returns that of the one before. */
    static long passByMonitor(Member me, long value) throws InterruptedException {
        synchronized (me.next.mailbox) {
            while (me.next.posted != null) me.next.mailbox.wait();
            me.next.posted = new Node(value);
            me.next.mailbox.notify();
        }
        synchronized (me.mailbox) {
            while (me.posted == null) me.mailbox.wait();
            value = me.posted.value;
            me.posted = null;
            me.mailbox.notify();
        }
        return value;
    }

    static long passByVolatile(Member me, long value, boolean parks) {
        while (me.next.parcelsTaken != me.parcelsSent) pause(parks);
        me.next.parcel = value;
        me.next.parcels = ++me.parcelsSent;
        LockSupport.unpark(me.next);
        while (me.parcels != me.parcelsSent) pause(parks);
        value = me.parcel;
        me.parcelsTaken = me.parcelsSent;
        LockSupport.unpark(me.previous);
        return value;
    }

    private static void pause(boolean parks) {
        if (parks) {
            LockSupport.park();
        } else {
            Thread.yield();
        }
    }

    /** The first member interrupts the second, which sleeps, waits or parks. */
    static void passInterrupt(Member me, int way) {
        if (me.number == 0) {
            while (me.next.interruptsWanted == me.interruptsSent) Thread.yield();
            me.interruptsSent++;
            me.next.interrupt();
        } else if (me.number == 1) {
            me.interruptsWanted++;
            try {
                synchronized (me.mailbox) {
                    while (way == 0) me.mailbox.wait();
                }
                if (way == 1) Thread.sleep(Long.MAX_VALUE);
                while (!Thread.interrupted()) LockSupport.park();
            } catch (InterruptedException e) {
                check(!Thread.interrupted());
            }
        }
    }

    // ---- The driver ----

    @Override
    public long getAsLong() {
        int count = members.length;
        for (int k = 0; k < count; k++) members[k] = new Member(k);
        for (int k = 0; k < count; k++) {
            members[k].next = members[(k + 1) % count];
            members[k].previous = members[(k + count - 1) % count];
        }
        for (Member member : members) member.start();
        long sum = 0;
        try {
            for (Member member : members) {
                member.join();
                sum = sum * 31 + member.sum + neighbours[member.number];
            }
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
        for (int k = 0; k < accounts.length; k++) {
            check(accounts[k].credit == -accounts[k].debit);
            sum = sum * 31 + accounts[k].credit + sumOf(accounts[k].history) + bytes[k] + longs[k];
        }
        return sum + TOTAL.get() + sumOf(STACK.get()) + story;
    }

    private static long sumOf(Node list) {
        long sum = 0;
        for (; list != null; list = list.next) sum += list.value * list.complement;
        return sum;
    }
}
