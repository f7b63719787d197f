# A project of your own, which needs only an installed dsp-opt:
#
#   cmake -S examples/cmake -B telephone -DCMAKE_PREFIX_PATH=PREFIX
#   cmake --build telephone
#   telephone/telephone < speech.f32 > narrow.f32
cmake_minimum_required(VERSION 3.20)
project(telephone LANGUAGES C)

find_package(dsp-opt 0.1 REQUIRED)
dsp_add_library(voice voice.dsp STREAM PARAMETERS fs=16000 RUNTIME gain_db)

add_executable(telephone main.c)
target_link_libraries(telephone PRIVATE voice)
