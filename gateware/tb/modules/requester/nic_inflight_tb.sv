// Channels fill the pool and free it in any order. Each step comes out with the request that was
// stored for its PSN, and every slot comes back.
module nic_inflight_tb
  import nic_pkg::*;
  import nic_requester_pkg::*;
  import tb_pkg::*;
(
    input logic clk_i
);
  typedef logic [$bits(step_t)+$bits(request_t)-1:0] found_t;

  logic rst_i, has_slot_o, store_i, free_i, valid_i, ready_o, valid_o, ready_i, next_moves_o;
  logic resending_o, idle_o, offers, takes, scarce_o, was_scarce_q;
  setup_t setup_i;
  numbered_t numbered_i;
  slot_t free_slot_i, slot_o;
  step_t next_step, step_i, step_o;
  request_t request_o;
  channel_t next_channel_i, next_channel_o, announced_q;
  psn_t next_psn_i;
  logic has_next, looks_up_i;

  nic_inflight u_dut (.*);
  tb_run #(.LeastSeen(3000)) u_run (clk_i, rst_i, idle_o, '0);
  tb_host u_host (clk_i, setup_i);
  tb_source #(numbered_t) u_stores (clk_i, offers, store_i, numbered_i);
  tb_source #(step_t) u_steps (clk_i, has_next, looks_up_i, next_step);
  tb_sink #(found_t, 1'b0) u_out (clk_i, valid_o && !setup_i.busy, takes, {step_o, request_o});

  // Per channel: the next PSN to offer, the next to be stored, and the oldest that is not freed or
  // about to be.
  psn_t offered[Channels], stored[Channels], oldest[Channels];
  request_t requests[Channels*1024];
  int held = 0, most_held = 0, resends = 0;
  int held_by[Channels] = '{default: 0};

  assign looks_up_i = has_next && (!valid_i || ready_o);
  assign {next_channel_i, next_psn_i} = {next_step.channel, next_step.psn};

  always @(posedge clk_i) begin
    valid_i <= (looks_up_i || (valid_i && !ready_o)) && !resetting;
    if (looks_up_i) step_i <= next_step;
  end

  assign store_i = offers && has_slot_o;
  assign ready_i = takes && !setup_i.busy;
  assign free_i = valid_o && ready_i && step_o.kind == StepCover;
  assign free_slot_i = slot_o;

  function automatic void add_store(channel_t channel);
    request_t request = request_t'(noise());
    requests[{channel, offered[channel][9:0]}] = request;
    u_stores.put({channel, offered[channel], request});
    offered[channel]++;
    held_by[channel]++;
  endfunction

  function automatic void add_step(channel_t channel);
    step_t step = step_t'(noise());
    step.kind = one_in(2) ? StepCover : one_in(2) ? StepResend : StepTick;
    step.channel = channel;
    step.psn = oldest[channel];
    if (step.kind == StepCover) oldest[channel]++;
    else step.psn += psn_t'(pick(0, int'(psn_t'(stored[channel] - step.psn)) - 1));
    u_steps.put(step);
    u_out.want({step, requests[{channel, step.psn[9:0]}]});
  endfunction

  int stores_left = 0;

  always @(posedge clk_i) begin
    automatic channel_t channel = channel_t'(pick(0, round % 4 + 1));
    was_scarce_q <= 4 * held >= 3 * Slots;
    if (begins) begin
      for (int i = 0; i < Channels; i++) oldest[i] = pick_psn();
      offered = oldest;
      stored = oldest;
      stores_left = 250;
      most_held = 0;
    end
    if (round > 0) begin
      if (stores_left > 0 && held_by[channel] < Window && u_stores.items.size() < 4) begin
        add_store(channel);
        stores_left--;
      end
      // Nothing is freed until the pool has been full.
      if (oldest[channel] != stored[channel] && u_steps.items.size() < 4 &&
          most_held == Slots) begin
        add_step(channel);
      end
      check(has_slot_o ? held < Slots : !idle_o || held == Slots, "it has Slots slots");
      check(scarce_o == was_scarce_q, "slots are scarce from three quarters on");
      if (store_i) stored[numbered_i.channel]++;
      if (free_i) held_by[step_o.channel]--;
      held += int'(store_i) - int'(free_i);
      if (held > most_held) most_held = held;
      unfinished = stores_left + held;

      if (valid_o) check(step_o.channel == announced_q, "it tells whose step comes next");
      check(!(next_moves_o && setup_i.busy), "no table is looked up during a command");
      check(resending_o == (resends != 0), "resending_o tells of resends inside");
      resends += int'(valid_i && ready_o && step_i.kind == StepResend);
      resends -= int'(valid_o && ready_i && step_o.kind == StepResend);
    end
    if (next_moves_o) announced_q <= next_channel_o;
  end
endmodule
