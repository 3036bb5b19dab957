/* A Python extension whose import is a whole OpenSHMEM program: build_ring.c's main. */
#include <Python.h>

int ring_main(void);

static struct PyModuleDef module = {PyModuleDef_HEAD_INIT, .m_name = "ring"};

PyMODINIT_FUNC PyInit_ring(void)
{
    return ring_main() == 0 ? PyModule_Create(&module) : NULL;
}
