// Holds back the packets of a channel that is over its rate, or whose port has no room, without
// holding up any other. A new packet waits in the sender, which soon parks its queue. A resend
// breaks off: the rest of its walk is skipped, and a later walk goes on from that PSN. Until then
// the channel sends nothing new.
//
// A resend after a time-out breaks off after Probes packets too, until one is acknowledged. So a
// dead peer or port does not have the bus read a whole window for it again and again.
module nic_pacer
  import nic_abi_pkg::*;
  import nic_pkg::*;
  import nic_network_pkg::*;
#(
    parameter int unsigned Probes = 8,
    parameter int unsigned LongRest = 96  // cycles; the responder stores a large packet in about 75
) (
    input logic   clk_i,
    input logic   rst_i,
    input setup_t setup_i,

    // For each of two stages, 0 the sender and 1 the retirer: the channel that it holds from the
    // next cycle, what is known of the one that it holds, and the ports that are full for it.
    input logic     [1:0]      looks_up_i,
    input channel_t            next_channel_i[2],
    input via_e                via_i         [2],
    input logic     [1:0]      held_i,
    input logic     [1:0][1:0] full_i,
    input logic                releases_i,         // some channel is no longer held
    input logic                reroutes_i,         // some channel may have another port

    output logic paced_o,
    input  logic parks_i,
    output logic wake_o,

    // The retirer's step, and what the retirer does with it.
    input  channel_t channel_i,
    input  psn_t     psn_i,
    input  logic     goes_back_i,
    input  logic     timed_out_i,  // with `goes_back_i`
    input  logic     retires_i,
    input  logic     resends_i,
    output logic     passes_o,     // that resend is to be sent
    output logic     defers_o,

    // Channels that are due for another walk.
    output logic     due_valid_o,
    input  logic     due_ready_i,
    output channel_t due_o,

    // After a large packet nothing may be sent for a few cycles, until the rates and ports know.
    // If it turns round into a crowded buffer, the rest lasts until the buffer has drained more.
    input  logic sends_large_i,
    input  logic crowds_i,
    output logic rests_o,

    output logic idle_o
);
  // ---- Where each channel's resend broke off
  backlog_t backlog, backlog_d;
  logic [WindowBits+1:0] psn;
  logic [1:0] port_full, blocked;
  logic is_behind, is_next, is_its_turn, ends_probe, may_pass, catches_up, resumes, writes;

  for (genvar i = 0; i < 2; i++) begin : gen_blocked
    assign port_full[i] = via_i[i] != ViaLoopback && full_i[i][via_i[i]==ViaSecond];
  end

  assign blocked = port_full | held_i;
  assign paced_o = blocked[0] || is_behind;
  assign psn = $bits(psn)'(psn_i);
  assign is_next = backlog.psn == psn;
  assign is_its_turn = !backlog.behind || is_next;
  assign ends_probe = backlog.probing && !backlog.behind && is_next;
  assign may_pass = !blocked[1] && !ends_probe;
  assign passes_o = is_its_turn && may_pass;
  assign defers_o = resends_i && is_its_turn && !may_pass;
  assign resumes = retires_i && backlog.probing && backlog.behind;
  assign writes = goes_back_i || resends_i || retires_i;
  assign catches_up = writes && backlog.behind && !backlog_d.behind;

  always_comb begin
    backlog_d = backlog;
    if (goes_back_i) begin
      backlog_d = {timed_out_i, 1'b0, psn + $bits(psn)'(Probes)};
    end else if (retires_i) begin
      backlog_d.probing = 1'b0;
      if (is_next) backlog_d.behind = 1'b0;
    end else if (is_its_turn) begin
      backlog_d.behind = !may_pass;
      // A probe that had to wait ends after one more packet.
      if (!may_pass) backlog_d.psn = psn;
      else if (backlog.behind) backlog_d.psn = psn + 1'b1;
    end
  end

  nic_state_table #(
      .T(logic),
      .Depth(Channels)
  ) u_behind (
      .clk_i,
      .setup_i,
      .set_i(sets(setup_i, CommandOpenChannel)),
      .set_entry_i(1'b0),
      .load_i(looks_up_i[0]),
      .index_i(next_channel_i[0]),
      .entry_o(is_behind),
      .write_i(writes),
      .write_index_i(channel_i),
      .write_entry_i(backlog_d.behind)
  );

  nic_state_table #(
      .T(backlog_t),
      .Depth(Channels)
  ) u_backlogs (
      .clk_i,
      .setup_i,
      .set_i(sets(setup_i, CommandOpenChannel)),
      .set_entry_i('0),
      .load_i(looks_up_i[1]),
      .index_i(next_channel_i[1]),
      .entry_o(backlog),
      .write_i(writes),
      .write_index_i(channel_i),
      .write_entry_i(backlog_d)
  );

  // ---- Let those who gave up try again, once what stopped one of them may have passed. The news
  // comes a cycle late, since one may give up in the very cycle in which it is made.
  typedef struct packed {
    logic       channel;
    logic [1:0] ports;
  } obstacles_t;

  logic [1:0] gives_up, retries;
  logic freed_q, rerouted_q;

  assign gives_up = {defers_o && !ends_probe, parks_i};
  assign wake_o   = retries[0];

  always_ff @(posedge clk_i) begin
    freed_q <= (releases_i || catches_up) && !rst_i;
    rerouted_q <= (reroutes_i || opens_or_closes(setup_i)) && !rst_i;
  end

  for (genvar i = 0; i < 2; i++) begin : gen_retry
    obstacles_t met, met_q;

    assign met = '{
            channel: held_i[i] || (i == 0 && is_behind),
            ports: 2'(port_full[i]) << (via_i[i] == ViaSecond)
        };
    assign retries[i] = (met_q.ports & ~full_i[i]) != '0 || (met_q.channel && freed_q) ||
        (met_q != '0 && rerouted_q);

    always_ff @(posedge clk_i) begin
      met_q <= rst_i ? '0 : (retries[i] ? '0 : met_q) | (gives_up[i] ? met : '0);
    end
  end

  logic list_idle, unused_holds;

  nic_worklist #(
      .Depth(Channels)
  ) u_deferred (
      .clk_i,
      .rst_i,
      .setup_i,
      .add_i((defers_o && !ends_probe) || resumes),
      .index_i(channel_i),
      .release_i(retries[1] || resumes),
      .valid_o(due_valid_o),
      .ready_i(due_ready_i),
      .index_o(due_o),
      .holds_o(unused_holds),
      .idle_o(list_idle)
  );

  logic [$clog2(LongRest)-1:0] rest_q;  // further cycles

  always_ff @(posedge clk_i) begin
    rests_o <= (sends_large_i || rest_q != '0) && !rst_i;
    if (rest_q != '0) rest_q <= rest_q - 1'b1;
    if (sends_large_i) rest_q <= $bits(rest_q)'(crowds_i ? LongRest - 1 : 3);
    if (rst_i) rest_q <= '0;
  end

  assign idle_o = list_idle && retries == '0 && !freed_q && !rerouted_q && !rests_o;

  logic unused;
  assign unused = ^psn_i;
endmodule
