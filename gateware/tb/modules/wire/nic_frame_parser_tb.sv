// Good frames of every opcode, back to back with frames that are damaged in one way each. The kind
// of damage says which counter must move. Frames that are withdrawn leave no trace.
module nic_frame_parser_tb
  import nic_abi_pkg::*;
  import nic_port_pkg::*;
  import nic_pkg::*;
  import tb_pkg::*;
  import tb_wire_pkg::*;
(
    input logic clk_i
);
  typedef logic [$bits(incoming_t)+3:0] verdict_t;
  typedef logic [$bits(line_t)+2:0] marked_t;

  logic rst_i, valid_i, valid_o, is_response_o, is_payload_o, last_o, good_o, idle_o;
  logic is_marked_o, is_notification_o, withdraws, withdrawn_i = 1'b0;
  settings_t settings_i, settings;
  frame_beat_t beat_i;
  line_t data_o;
  incoming_t packet_o;
  events_t events_o;

  nic_frame_parser u_dut (.*);
  tb_run #(.LeastSeen(4000)) u_run (clk_i, rst_i, idle_o, events_o);
  tb_source #(logic [$bits(frame_beat_t):0]) u_in (clk_i, valid_i, 1'b1, {withdraws, beat_i});
  tb_scoreboard #(marked_t) u_beats (clk_i, valid_o, {last_o, is_response_o, is_payload_o, data_o});
  tb_scoreboard #(verdict_t) u_ends (
      clk_i, valid_o && last_o, {good_o, is_response_o, is_marked_o, is_notification_o, packet_o}
  );

  typedef enum int {
    OtherAddressee,  // these count as foreign,
    OtherOpcode,
    WrongLength,  // these as malformed,
    WrongChecksum,
    Truncated,
    Extended,
    Oversized,
    Unpadded,
    Smuggling,  // ends in a good frame, where a count of beats would wrap
    Headless,
    Corrupted,  // and these as ICRC errors
    MarkedBad,
    Runt,  // which may count as either of the first two, so it is made foreign
    Intact
  } damage_e;

  bytes_t frame;

  function automatic void flip(int at, int least_bit = 0, int most_bit = 7);
    logic [7:0] flipped = frame[at] ^ 8'(1 << pick(least_bit, most_bit));
    frame[at] = flipped;
  endfunction

  function automatic void shorten_by_a_byte();
    logic [15:0] ip_length = 16'(frame.size() - 15), udp_length = ip_length - 16'd20;
    void'(frame.pop_back());
    for (int i = 0; i < 2; i++) begin
      frame[17-i] = ip_length[8*i+:8];
      frame[39-i] = udp_length[8*i+:8];
    end
  endfunction

  function automatic void make_frame(damage_e damage);
    localparam logic [5:0][7:0] Unserved = 48'h00_04_05_0b_15_1f, NotOurs = 48'h0d_0e_0f_2b_64_e2;
    localparam logic [19:0][7:0] Addressing = {
      96'h00_01_02_03_04_05_0c_0d_0e_15_17_1e, 64'h1f_20_21_24_25_2c_2d_2c
    };
    envelope_t envelope = envelope_t'(noise());
    logic [7:0] opcode = pick_opcode(one_in(3));
    int mtu = int'(settings.mtu), length = pick_length(mtu + 1) - 1;
    if (settings.network[0] && one_in(10)) {opcode, length} = {8'h81, 32'd0};
    if (damage == Intact && one_in(10)) opcode = Unserved[pick(0, 5)];
    else if (!carries_payload(opcode)) length = 0;
    if (damage == OtherOpcode) begin
      opcode = settings.network[0] || one_in(2) ? NotOurs[pick(0, 5)] : 8'h81;
    end
    if (damage == Oversized) begin
      length = (carries_payload(opcode) ? mtu : 0) + (one_in(8) ? pick(4000, 9000) : pick(1, 4));
    end
    if (damage == Headless) begin
      opcode = one_in(2) ? 8'h0a : 8'h14;
      length = -pick(1, 12);
    end
    {envelope.to_mac, envelope.to_ip} = {settings.mac, settings.ip};
    frame = frame_of(envelope, opcode, psn_t'($urandom),
                     random_bytes(extension_length(opcode) + length));
    // Routers change these.
    flip(15);
    flip(22);
    flip(46, 6);
    if (one_in(4)) flip(20, 6, 6);
    if (damage == OtherAddressee) begin
      int way = pick(0, 23);
      if (way < 20) flip(int'(Addressing[way]));
      else if (way < 22) flip(20, 0, 5);
      else flip(43, 0, 3);
    end
    if (damage == Unpadded) shorten_by_a_byte();
    if (damage == Runt) flip(0);
    if (damage == WrongLength) flip(pick(0, 1) + (one_in(2) ? 16 : 38));
    frame = with_icrc(with_ip_checksum(frame));
    if (damage == WrongChecksum) flip(pick(24, 25));
    if (damage == Corrupted) flip(pick(47, frame.size() - 1));
    if (damage == Extended) repeat (pick(1, 70)) frame.push_back(8'h00);
    if (damage == Smuggling) begin
      bytes_t inner = frame;
      while (frame.size() < 8192) frame.push_back(8'h00);
      for (int i = 0; i < inner.size(); i++) frame.push_back(inner[i]);
    end
    length = frame.size();
    if (damage == Runt) length = pick(1, 53);
    if (damage == Truncated) length = pick(54, length - 1);
    while (frame.size() > length) void'(frame.pop_back());
  endfunction

  function automatic void add_frame();
    damage_e damage = one_in(2) ? Intact : damage_e'(pick(0, Runt));
    logic good = damage == Intact, response, has_mark;
    incoming_t packet, care;
    int start, length;
    make_frame(damage);
    if (one_in(12)) begin
      for (int i = 0; i < lines_in(0, frame.size()); i++) u_in.put({1'b1, beat_of(frame, i)});
      return;
    end
    count(CounterFramesReceived);
    count(CounterForeignFrames, damage <= OtherOpcode || damage == Runt);
    count(CounterMalformedFrames, damage >= WrongLength && damage <= Headless);
    count(CounterIcrcErrors, damage == Corrupted || damage == MarkedBad);
    packet = incoming_of(frame, care);
    response = is_response(packet.opcode);
    start = 54 + extension_length(packet.opcode);
    length = good ? int'(packet.payload_bytes) : 0;
    has_mark = settings.network[0] && frame[15] % 4 == 3 &&
        !(packet.opcode inside {8'h0c, 8'h11, 8'h12, 8'h81});
    count(CounterCongestionMarks, good && has_mark);
    u_ends.want({good, response, has_mark, packet.opcode == 8'h81, packet},
                {1'b1, good ? {3'b111, care} : '0});
    for (int i = 0; i < lines_in(0, frame.size()); i++) begin
      frame_beat_t beat = beat_of(frame, i);
      line_t payload = lanes_in(start, length, i);
      beat.bad = beat.last ? damage == MarkedBad : one_in(2);
      u_in.put({1'b0, beat});
      u_beats.want({beat.last, response, payload != '0, beat.data}, {1'b1, good, good, payload});
    end
  endfunction

  int marked = 0;

  always @(posedge clk_i) begin
    withdrawn_i <= valid_i && withdraws;
    if (begins) begin
      settings = pick_settings();
      settings_i <= settings;
      repeat (100) add_frame();
    end
    if (valid_o && !resetting) begin
      marked += int'(is_payload_o);
      check(marked <= int'(settings.mtu) / 64 + 1, "at most an MTU is marked as payload");
      if (last_o) marked = 0;
    end
  end
endmodule
