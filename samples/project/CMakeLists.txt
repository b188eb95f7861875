# A project of its own, for an installed kcc. Copy this folder to start one.
cmake_minimum_required(VERSION 3.22)
project(falling LANGUAGES C)

find_package(kcc REQUIRED)
add_executable(falling main.c)
kcc_add_kernels(falling motion.kc ramp.kc)
