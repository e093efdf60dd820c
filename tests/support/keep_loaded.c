/*
 * The asan preset links this into every program. What the static data of a driver or a layer holds
 * would look leaked once it is unloaded, and a suppression would hide our own leaks of its objects.
 */
int dlclose(void *library)
{
    (void)library;
    return 0;
}
