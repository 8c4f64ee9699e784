#pragma once

namespace varve::cli {

/// From now on Ctrl-C does not end the process. It is noted, and makes a waiting read or write return EINTR.
void CatchInterrupts();

/// Whether Ctrl-C was pressed since ForgetInterrupt. Any thread may ask.
bool Interrupted();
void ThrowIfInterrupted();
void ForgetInterrupt();

}  // namespace varve::cli
