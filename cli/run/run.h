// The commands that work through libkcc's public API. argv[0] is the command's name.
#pragma once

int command_run(int argc, char **argv);
int command_cache(int argc, char **argv);
