// The old values that each channel's latest fetching atomics returned, in a ring for each channel.
// A search goes from the newest back, an entry in each cycle, so a PSN that has come round again
// finds its own result. A requester may use any PSNs, so they cannot serve as the index.
module nic_replay
  import nic_pkg::*;
  import nic_responder_pkg::*;
(
    input logic clk_i,

    input channel_t                  channel_i,
    input logic     [ReplayBits-1:0] index_i,    // where the channel's next result goes
    input psn_t                      psn_i,

    input logic        save_i,
    input logic [63:0] value_i,

    // A search runs while this is high, with the inputs held, and needs a low cycle before the
    // next.
    input  logic                search_i,
    input  logic [ReplayBits:0] count_i,   // of results in the ring
    output logic                done_o,
    output logic                found_o,
    output logic [63:0]         value_o
);
  replay_t results[Channels*Replays];
  replay_t result_q;
  logic [ReplayBits:0] tried_q;
  logic [ReplayBits-1:0] candidate;
  logic hit, over;

  assign candidate = index_i + ~tried_q[ReplayBits-1:0];
  assign hit = tried_q != '0 && result_q.psn == psn_i;
  assign over = hit || tried_q == count_i;
  assign value_o = result_q.value;

  always_ff @(posedge clk_i) begin
    if (save_i) results[{channel_i, index_i}] <= '{psn: psn_i, value: value_i};
    if (search_i && !over) result_q <= results[{channel_i, candidate}];
  end

  always_ff @(posedge clk_i) begin
    if (!over) tried_q <= tried_q + 1'b1;
    if (!search_i) tried_q <= '0;
    done_o  <= search_i && over;
    found_o <= hit;
  end
endmodule
