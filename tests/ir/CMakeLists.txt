kcc_add_test(ir LIBRARIES kcc_frontend
  SOURCES fixture.c analyses.c machine.c meaning.c measures.c sketch.c cases_test.c domain_test.c
          manifest_test.c
          property_test.c text_test.c footprints_test.c lattice_test.c ranking_test.c strides_test.c)
kcc_add_test(ir_folding SOURCES folding_test.c DEVICE)
