program squares
  use omp_lib
  implicit none
  integer(omp_lock_kind) :: lock
  integer(omp_nest_lock_kind) :: nest
  integer :: i, total
  total = 0
  !$omp parallel do schedule(dynamic) num_threads(2) ! PARALLEL
  do i = 1, 10
    !$omp critical
    total = total + i * i
    !$omp end critical
  end do
  call omp_init_lock(lock)
  call omp_init_nest_lock(nest)
  call omp_set_lock(lock)
  if (omp_test_lock(lock)) total = 0
  call omp_unset_lock(lock)
  call omp_set_nest_lock(nest)
  if (omp_test_nest_lock(nest) /= 2) total = 0
  call omp_unset_nest_lock(nest)
  call omp_unset_nest_lock(nest)
  print '(a,i0)', 'total ', total
end program
