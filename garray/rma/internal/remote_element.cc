#include "garray/rma/internal/remote_element.h"

#include <algorithm>
#include <initializer_list>

#include "garray/rma/internal/served_requests.h"
#include "garray/serve/internal/frame.h"

namespace garray::internal {

RemoteElement::~RemoteElement() {
  if (call_) call_->Cancel();
}

bool RemoteElement::Refresh() {
  if (!call_) {
    call_.emplace(network_.client(), network_.AddressOf(rank_, kAwaitChangeVerb),
                  std::initializer_list<Bytes>{BytesOf(offset_), seen_});
  }
  if (!call_->Answered()) return false;
  std::ranges::copy(call_->Await(), seen_.begin());
  call_.reset();
  return true;
}

}  // namespace garray::internal
