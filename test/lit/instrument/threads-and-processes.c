// Threads, children and several runs at once add to the same counts, and none is lost.
// RUN: rm -rf %t && rbt-instrument --keep-main %s -o %t/out -- -O2 -pthread
// RUN: sh -c '%t/out/target & %t/out/target & wait'
// RUN: rbt-report %t/out --format lcov -o %t/lcov.info
// RUN: FileCheck %s --input-file %t/lcov.info
// RUN: genhtml --quiet --branch-coverage %t/lcov.info -o %t/html
#include <assert.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <threads.h>
#include <unistd.h>

static _Thread_local volatile int sink;

// In each run 1 + 12 + 1 threads, 7 children and the program that one of them starts.
// CHECK-DAG: FNDA:44,work
__attribute__((noinline)) static void *work(void *unused) {
  for (int i = 0; i < 1000000; i++)
    // CHECK-DAG: BRDA:[[@LINE+2]],0,0,11000000{{$}}
    // CHECK-DAG: BRDA:[[@LINE+1]],0,1,33000000{{$}}
    if (i % 4 == 0)
      // CHECK-DAG: DA:[[@LINE+1]],11000000{{$}}
      sink++;
  return unused;
}

static int work_and_wait(void *done) {
  work(0);
  pthread_barrier_wait(done);
  pause();
  // CHECK-DAG: DA:[[@LINE+1]],0{{$}}
  return 0;
}

static void end(int how, char *program) {
  work(0);
  close(STDERR_FILENO);
  switch (how) {
  case 0: exit(0);
  case 1: _exit(0);
  case 2: quick_exit(0);
  case 3: abort();
  case 4: assert(!program);
  case 5: execl(program, program, "again", NULL);
  }
  // CHECK-DAG: DA:[[@LINE+1]],2{{$}}
  execl("/no/such/program", "", NULL);
  // CHECK-DAG: DA:[[@LINE+1]],2{{$}}
  _Exit(0);
}

// CHECK-DAG: FNDA:4,main
int main(int argc, char **argv) {
  work(0);
  if (argc > 1)
    return 0;
  for (int round = 0; round < 3; round++) {
    pthread_t threads[4];
    for (int i = 0; i < 4; i++)
      pthread_create(&threads[i], NULL, work, NULL);
    for (int i = 0; i < 4; i++)
      pthread_join(threads[i], NULL);
  }
  static pthread_barrier_t done;
  pthread_barrier_init(&done, NULL, 2);
  thrd_t lingering;
  thrd_create(&lingering, work_and_wait, &done);
  pthread_barrier_wait(&done);
  for (int how = 0; how < 7; how++)
    // CHECK-DAG: BRDA:[[@LINE+2]],0,0,14{{$}}
    // CHECK-DAG: BRDA:[[@LINE+1]],0,1,14{{$}}
    if (fork() == 0)
      end(how, argv[0]);
  while (wait(NULL) > 0)
    continue;
  // CHECK-DAG: DA:[[@LINE+1]],2{{$}}
  return 0;
}
