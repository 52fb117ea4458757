/* Lends CUPTI the buffers for the devices' activity, and has it hand them back in good time. */
#ifndef TVIEW_RECORD_CUDA_BUFFERS_H
#define TVIEW_RECORD_CUDA_BUFFERS_H

void watch_devices(void);
/* Takes what CUPTI holds, and leaves it as another client expects it. */
void unwatch_devices(void);

#endif
