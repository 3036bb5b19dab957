/* One instruction of SSE4.2. */
int main(void)
{
#ifdef __x86_64__
    __asm__ volatile("pcmpgtq %%xmm0, %%xmm0" : : : "xmm0");
#endif
    return 0;
}
