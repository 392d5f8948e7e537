/* The master spawns copies of itself, and each squares a number for it. */
#include <pvm3.h>
#include <stdio.h>
#include <stdlib.h>

int main(void)
{
    const char* workers = getenv("BATCHDECK_WORKERS");
    int number = 0, worker = 0;
    if (pvm_parent() > 0) {
        pvm_precv(pvm_parent(), 0, &number, 1, PVM_INT, NULL, NULL, NULL);
        number *= number;
        pvm_psend(pvm_parent(), 0, &number, 1, PVM_INT);
        return pvm_exit();
    }
    for (int i = 1; workers && i <= atoi(workers); ++i) {
        if (pvm_spawn("squares", NULL, PvmTaskDefault, "", 1, &worker) != 1)
            return 1;
        pvm_psend(worker, 0, &i, 1, PVM_INT);
        pvm_precv(worker, 0, &number, 1, PVM_INT, NULL, NULL, NULL);
        printf("%d squared is %d\n", i, number);
    }
    return pvm_exit();
}
