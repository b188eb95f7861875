# The same project with Make and pkg-config. kcc must be on PATH.
CFLAGS += $(shell pkg-config --cflags kcc)
LDLIBS += $(shell pkg-config --libs kcc)
KERNELS = motion ramp

falling: main.c $(KERNELS:=.c)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LDLIBS) -o $@

%.c %.h: %.kc
	kcc $< -o $*.c -MD

-include $(KERNELS:=.d)
