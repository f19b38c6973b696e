#ifndef GARRAY_SERVE_INTERNAL_ENDPOINT_H_
#define GARRAY_SERVE_INTERNAL_ENDPOINT_H_

#include <cstdint>

#include "garray/serve/internal/client.h"
#include "garray/serve/internal/frame.h"
#include "garray/serve/internal/server.h"
#include "garray/serve/internal/wire.h"
#include "garray/team/internal/responder.h"
#include "garray/team/internal/team_state.h"

namespace garray::internal {

// One rank's end of the served transport, which a root team and its sub-teams share. It lasts until
// the root is freed, by when every request has had its reply. Every call needs the MpiLock.
class Endpoint final : public Responder {
 public:
  // Makes it, on this rank alone, if there is none yet.
  static Endpoint& Of(TeamState& team);
  ~Endpoint() override;

  Client& client() { return client_; }
  Server& server() { return server_; }

  bool Serve() override;
  void Settle() override { client_.Settle(); }
  void DropParked() override {
    server_.DropParked();
    client_.ForgetCalls();
  }

 private:
  struct Sizes {
    int64_t frame_bytes;
    int64_t most_in_flight;  // Frames to one owner.
    int64_t kept_frames;
  };

  static Sizes SizesFor(const TeamState& root);
  Endpoint(const TeamState& root, Sizes sizes);

  FramePool frames_;
  Wire wire_;
  Server server_;
  Client client_;
};

}  // namespace garray::internal

#endif  // GARRAY_SERVE_INTERNAL_ENDPOINT_H_
