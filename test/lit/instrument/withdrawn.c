// A function that does not compile with its probes is named, and the rest is measured.
// RUN: rm -rf %t && rbt-instrument --keep-main %s -o %t 2>&1 | FileCheck %s --check-prefix=WARNING
// RUN: %t/target
// RUN: rbt-report %t | FileCheck %s --check-prefix=REPORT
// RUN: rbt-report %t --format lcov | FileCheck %s --implicit-check-not=BRDA
// RUN: rbt-instrument %s -o %t --sanitize off 2>&1 | FileCheck %s --check-prefix=WARNING

// WARNING: withdrawn.c:[[@LINE+3]]:5: warning: 'folded' is not measured, as it does not compile with probes
// REPORT: Code without probes
// REPORT-NEXT: 'folded' is not measured
int folded(int v) {
  const int three = ({ 3; });
  switch (v) { case three: return 1; }
  return 0;
}

// CHECK: FNDA:1,folded
// CHECK: BRDA:[[@LINE+2]],0,0,1
// CHECK: BRDA:[[@LINE+1]],0,1,0
int main(void) { return folded(3) ? 0 : 1; }
