! Writes a file through a unit, and reads it back.
#include "tview.h"
program files
   use tview
   implicit none
   integer :: line, number
   call tview_counter("started", 1d0)
   open (10, file="numbers")
   write (10, "(i0)") (line, line=0, 9999)
   close (10)
   open (10, file="numbers", action="read")
   read (10, *) (number, line=0, 9999)
   close (10)
end program
