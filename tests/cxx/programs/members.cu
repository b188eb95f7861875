// Which object a member belongs to, what is evaluated on the way there, and who may name it.
#include "show.h"

struct Part {
    int value = 1;
    __device__ int get() { return value; }
};
struct Left : Part {};
struct Right : Part {};
struct Twice : Left, Right {
    __device__ void set(int to) { Right::value = to; }
    __device__ int both() { return 10 * Left::get() + Right::get(); }
};

struct Statics {
    enum { ONE = 1 };
    static constexpr int two = 2;
    static constexpr float table[2] = {0.5f, 1.5f};
    __device__ static int three() { return 3; }
};
__device__ Statics &counted(Statics &statics, int &count) { return count++, statics; }

struct Open { int field = 4; };
class Closed {
    int field = 5;
public:
    template <class T> __device__ auto own(T other) -> decltype(other.field) { return other.field; }
};
template <class T> __device__ auto field_of(T object, int) -> decltype(object.field) { return object.field; }
template <class T> __device__ int field_of(T, long) { return -1; }

struct Forwarding {
    int how;
    template <class T> __device__ Forwarding(T &&) : how(1) {}
    __device__ Forwarding(const Forwarding &) : how(2) {}
    template <class T> __device__ void operator=(T &&) { how = 3; }
    __device__ void operator=(const Forwarding &) { how = 4; }
};
struct Holder { Forwarding one, several[2]; };

struct Proxy {
    int *at;
    __device__ Proxy &operator=(int value) { return *at = 2 * value, *this; }
};

namespace secrets {
template <class T, class = typename T::Kind> __device__ int has_kind(int) { return 1; }
template <class T> __device__ int has_kind(long) { return 0; }
template <class T, class = void> struct Stranger { static constexpr int sees = 0; };
template <class T> struct Stranger<T, decltype(void(T::key))> { static constexpr int sees = 1; };
template <class T> struct Ally { static constexpr int sees = sizeof(T::key); };
struct Open { using Kind = int; int key; };
class Closed { using Kind = int; struct Inner {}; int key; template <class> friend struct Ally; };
class Mute { __device__ int operator()() { return 1; } };
class Shy { __device__ int operator()() { return 1; } public: __device__ int operator()(int) { return 2; } };
template <class T> __device__ auto calls(int) -> decltype(T()()) { return 1; }
template <class T> __device__ int calls(long) { return 0; }
class Covering : Open {};
class Nesting { struct Kind {}; };
}

// What comes later need not repeat __device__.
namespace inherited {
template <class T> __device__ int kind(T) { return 1; }
template <> int kind<float>(float) { return 2; }
template <class T> struct Box { __device__ int kind() { return 1; } __device__ int later(); };
template <> int Box<float>::kind() { return 2; }
template <class T> int Box<T>::later() { return 3; }
struct Mixed {
    int value;
    __device__ Mixed();
    Mixed(const char *name);
    __device__ int operator()() const;
    int odd(int), (paren), last;
    int (alone);
};
Mixed::Mixed() : value(4) {}
Mixed::Mixed(const char *name) { value = sizeof(FILE) + *name; }
int Mixed::operator()() const { return value; }
template <class T> struct Shelf { __device__ int kind() { return 1; } struct Slot { __device__ int depth(); }; };
using CharShelf = Shelf<char>;
template <> int CharShelf::kind() { return 2; }
struct Outer { struct Inner { __device__ int depth(); }; friend __device__ int operator-(Outer); };
int Outer::Inner::depth() { return 2; }
int operator-(Outer) { return 3; }
__device__ int kind(char);
int kind(char) { return 4; }
__device__ int(kind)(long) { return 5; }
template <class T> struct Pal;
template <class T> __device__ int peek(Pal<T>);
template <class T> struct Pal { friend __device__ int peek<>(Pal); private: T secret = 5; };
template <class T> __device__ int peek(Pal<T> pal) { return pal.secret; }
template <class T> __device__ int destroy(T *object) { object++->~T(); return 1; }
}

template <class T> struct Spelled { T value; __device__ Spelled<T>(T value) : value(value) {} __device__ ~Spelled<T>() {} };
struct Placed { int value; } __device__ placed{7};
struct Assigned { int i; char c; Assigned &operator=(int); };
struct AfterAssigned : Assigned { char d; };

__global__ void test() {
    SHOW(Spelled<int>(2).value); SHOW(sizeof(AfterAssigned));
    Twice twice;
    twice.Left::value = 2, twice.Right::value = 3;
    SHOW(twice.both()); SHOW(twice.Right::get()); SHOW(static_cast<Right &>(twice).value);
    twice.set(4); SHOW(twice.both());

    Statics statics, all[2];
    int count = 0, sized[statics.two];
    SHOW(counted(statics, count).ONE); SHOW(counted(statics, count).two); SHOW(counted(statics, count).table[1]);
    SHOW(counted(statics, count).three()); SHOW((count++, statics).two); SHOW(all[count++ % 2].three()); SHOW(count);
    SHOW(sizeof sized);
    static_assert(Statics{}.two == 2 && Statics().ONE == 1);

    SHOW(field_of(Open(), 0)); SHOW(field_of(Closed(), 0)); SHOW(Closed().own(Closed()));

    Holder first{0, {0, 0}}, second = first;
    SHOW(second.one.how); SHOW(second.several[1].how);
    second = first; SHOW(second.one.how); SHOW(second.several[1].how);

    int cells[2] = {5, 6};
    Proxy{cells} = 4; SHOW(cells[0]);
    SHOW(*(Proxy{cells} = Proxy{cells + 1}).at); SHOW(cells[0]);
    SHOW(secrets::has_kind<secrets::Open>(0)); SHOW(secrets::has_kind<secrets::Closed>(0)); SHOW(secrets::has_kind<secrets::Nesting>(0));
    SHOW(secrets::Stranger<secrets::Open>::sees); SHOW(secrets::Stranger<secrets::Closed>::sees); SHOW(secrets::Ally<secrets::Closed>::sees);
    SHOW(inherited::kind(1.f)); SHOW(inherited::Box<float>().kind()); SHOW(inherited::Box<int>().later());
    SHOW(inherited::Mixed()()); SHOW(sizeof(inherited::Mixed)); SHOW(peek(inherited::Pal<int>()));
    SHOW(inherited::Shelf<char>().kind()); SHOW(inherited::Outer::Inner().depth()); SHOW(-inherited::Outer());
    SHOW(inherited::kind('a')); SHOW(inherited::kind(1L)); SHOW(placed.value); SHOW(secrets::has_kind<secrets::Covering>(0)); SHOW(secrets::calls<secrets::Shy>(0)); SHOW(secrets::calls<secrets::Mute>(0));
    int destroyed = 0;
    SHOW(inherited::destroy(&destroyed));
}
