file(GLOB sources CONFIGURE_DEPENDS *.c gen/*.c syntax/*.c)
add_library(dsp_dsl STATIC ${sources})
target_link_libraries(dsp_dsl PUBLIC dsp_dialect)
set_target_properties(dsp_dsl PROPERTIES C_VISIBILITY_PRESET hidden)

file(GLOB library CONFIGURE_DEPENDS std/*.dsp)
dsp_embed(dsp_dsl dsp_library_files ${library})
