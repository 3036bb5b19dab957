// Merges neighbouring 8-byte puts of one turn into packets of up to PackedWrites, which then cost
// one frame, one PSN and one slot. A put waits only for the next packet of its own turn, which is
// already on its way, so nothing is held back in the hope of more.
module nic_packer
  import nic_abi_pkg::*;
  import nic_wire_pkg::*;
  import nic_pkg::*;
  import nic_requester_pkg::*;
(
    input logic   clk_i,
    input logic   rst_i,
    input setup_t setup_i,

    input  logic    valid_i,
    output logic    ready_o,
    input  packet_t packet_i,

    output logic    valid_o,
    input  logic    ready_i,
    output packet_t packet_o,

    output events_t events_o,
    output logic    idle_o
);
  localparam logic [7:0] Flags = ChannelVendorOpcodes | ChannelPacks;

  channel_config_t record;
  logic held_q, has_room_q, peer_unpacks, is_open, fits, joins, starts;

  assign record = setup_i.record;

  nic_setup_table #(
      .T(logic),
      .Depth(Channels)
  ) u_peers (
      .clk_i,
      .setup_i,
      .set_i(sets(setup_i, CommandOpenChannel)),
      .set_entry_i((record.flags & Flags) == Flags),
      .load_i(valid_i && ready_o),
      .index_i(channel_t'(packet_i.channel)),
      .entry_o(peer_unpacks)
  );

  request_t held, next;
  assign held = packet_o.request;
  assign next = packet_i.request;

  assign is_open = held_q && has_room_q && peer_unpacks;
  assign fits = packet_i.packable &&
      
      packet_i.channel == packet_o.channel && next.key == held.key &&
      next.address[63:32] == held.address[63:32] &&
      next.effect.holds_back == held.effect.holds_back;
  assign joins = !setup_i.busy && is_open && valid_i && fits;
  assign valid_o = !setup_i.busy && held_q && (!is_open || (valid_i && !fits));
  // Asking for room even where a put only joins keeps the comparison out of the ready signal.
  assign ready_o = !setup_i.busy && ready_i;
  assign starts = valid_i && ready_o && !joins;

  further_write_t further;
  assign further = '{data: next.body[63:0], address: swap32(next.address[31:0])};

  always_ff @(posedge clk_i) begin
    if (valid_o && ready_i) held_q <= 1'b0;
    if (starts) begin
      held_q <= 1'b1;
      packet_o <= packet_i;
      if (packet_i.packable) packet_o.request.body[383:64] <= '0;
      has_room_q <= packet_i.packable && !packet_i.ends_turn;
    end
    if (joins && ready_i) begin
      for (int i = 1; i < PackedWrites; i++) begin
        if (held.effect.completes == 3'(i)) packet_o.request.body[96*i-32+:96] <= further;
      end
      packet_o.request.opcode <= PackedWrite;
      packet_o.request.effect.completes <= held.effect.completes + 1'b1;
      packet_o.ends_turn <= packet_i.ends_turn;
      packet_o.after <= packet_i.after;
      has_room_q <= !packet_i.ends_turn && held.effect.completes != 3'(PackedWrites - 1);
    end
    if (rst_i) held_q <= 1'b0;
  end

  always_comb begin
    events_o = '0;
    events_o[CounterPackedPuts] = joins && ready_i;
  end

  assign idle_o = !held_q;

  logic unused;
  assign unused = ^{record, held, next};
endmodule
